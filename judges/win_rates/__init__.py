"""Every model's win rate over a baseline."""
