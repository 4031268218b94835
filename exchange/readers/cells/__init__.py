"""What a single cell or heading means. Every stage asks this, and it knows of none of them."""
