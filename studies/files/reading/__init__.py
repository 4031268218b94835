"""Turning an upload into what a model can take. Free of Django."""
