"""Copying prompts from one study to another, and duplicating a study."""
