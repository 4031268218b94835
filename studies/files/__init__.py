"""Documents and pictures that come with a prompt."""
