"""The first stage: bytes to a table, or to the records of a JSON or YAML file."""
