"""A person's own tasks, answered live by two hidden models."""
