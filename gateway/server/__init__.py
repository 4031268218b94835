"""The asynchronous process that chat tools talk to."""
