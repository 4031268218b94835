"""The gateway beside LiteLLM's proxy, and voting beside its streams."""
