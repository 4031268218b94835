"""The right prompts for each person: topics that an admin gives to groups, and topics that a voter stops."""
