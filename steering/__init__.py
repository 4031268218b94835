"""Steering an open model to a preference. Only `preferences`, `names`, `folder` and `problems` work without torch."""
