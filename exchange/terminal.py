"""Tables for a terminal."""

from collections.abc import Collection, Iterable, Sequence

from tabulate import tabulate


def draw_table(header: Sequence[str], rows: Iterable[Sequence[str]], *, left: Collection[str]) -> str:
    """The columns named in `left` hold words, and the others figures."""
    cells = [list(map(printable, row)) for row in (header, *rows)]
    alignments = ["left" if name in left else "right" for name in header]
    # The header goes in as a row, because tabulate widens every column that has one.
    return tabulate(cells, tablefmt="plain", colalign=alignments, disable_numparse=True, preserve_whitespace=True)


def printable(text: str) -> str:
    """A name from a file must not break a table or send commands to the terminal."""
    return "".join(character if character.isprintable() else " " for character in text)
