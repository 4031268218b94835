"""Requests that a person has chosen to keep for a week, and vote on."""
