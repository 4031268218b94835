"""What a voter may see before the reveal."""
