"""Dealing ballots, and casting votes on them."""
