"""Answers and typed text as safe HTML."""
