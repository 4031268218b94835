"""Finding the names of models and their makers in a text."""
