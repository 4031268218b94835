"""Talking to model servers: the client, presets, scoring and diagnosis. Free of Django."""
