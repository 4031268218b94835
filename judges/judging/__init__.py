"""Getting a judge's verdicts."""
