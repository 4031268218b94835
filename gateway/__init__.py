"""One OpenAI-compatible address, which sends each person to their model in the adopted plan."""
