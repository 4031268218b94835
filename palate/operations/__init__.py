"""Running an installation: backups, logs, metrics and processes."""
