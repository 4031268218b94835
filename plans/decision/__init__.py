"""The decision: which models to get, who gets which, and at what cost."""
