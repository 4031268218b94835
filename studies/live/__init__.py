"""Live models and their endpoints: setting them up, and calling them."""
