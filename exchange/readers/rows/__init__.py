"""The last stage: the rows of a table whose columns are known, to prompts, answers and votes."""
