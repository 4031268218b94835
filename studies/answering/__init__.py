"""Having live models answer a study's prompts."""
