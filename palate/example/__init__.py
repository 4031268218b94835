"""The built-in example study, whose models and voters are simulated."""
