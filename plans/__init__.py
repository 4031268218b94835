"""What to do about the results: the decision, and personal instructions."""
