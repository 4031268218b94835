"""Putting what the readers found into a study: all or nothing, and never twice."""
