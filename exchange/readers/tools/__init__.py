"""The second stage: other tools' formats, each recognised by its fields and flattened into Palate's own columns."""
