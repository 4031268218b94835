"""The third stage: what each column of a table holds, and so what shape the table has."""
