"""Bringing files into a study: uploads, their previews, and storing what was read."""
