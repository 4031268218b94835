"""One link with which a whole group can join."""
