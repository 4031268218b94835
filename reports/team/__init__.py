"""The team's reports: its ranking, filters, head to head, the heat map and participation."""
