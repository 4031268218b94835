"""Getting people to vote: opening a draft, the deadline, and reminders by mail and in a chat channel."""
