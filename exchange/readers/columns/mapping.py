"""What the user says that columns hold."""

from collections.abc import Iterable

from exchange.readers.problems import ReadError


def parse_mapping(pairs: Iterable[str]) -> dict[str, str]:
    """`Options.columns`, from texts such as Frage=prompt."""
    columns = {}
    for pair in pairs:
        column, _, role = pair.rpartition("=")
        if not column or "\0" in pair:
            raise ReadError(f"Map a column as COLUMN=ROLE, such as Frage=prompt, not as {pair[:80]!r}.")
        columns[column] = role.strip().lower()
    return columns
