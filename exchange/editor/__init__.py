"""Looking after a prompt set: finding, adding, editing, tagging, retiring and erasing prompts."""
