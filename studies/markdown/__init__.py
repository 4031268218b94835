"""Prompts and answers as safe HTML."""
