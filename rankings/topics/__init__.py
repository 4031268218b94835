"""A study's topics: finding them, and renaming or merging them."""
