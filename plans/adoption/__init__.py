"""The plan that an admin has adopted."""
