"""Files that arrive by page or API: kept, previewed, and imported once they are confirmed."""
