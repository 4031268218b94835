"""The pages, routes and files that show results."""
