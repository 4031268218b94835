"""A column mapping as scripts write it."""

from collections.abc import Iterable

from django.core.exceptions import ValidationError


def column_roles(pairs: Iterable[str]) -> dict[str, str]:
    columns = {}
    for pair in pairs:
        column, _, role = pair.rpartition("=")
        if not column or "\0" in pair:
            raise ValidationError(f"Map a column as COLUMN=ROLE, such as Frage=prompt, not as {pair[:80]!r}.")
        columns[column] = role.strip().lower()
    return columns
