"""Automatic judges, the profiles that they judge by, how far to trust them, and win rates."""
