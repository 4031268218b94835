"""Names that differ only in letter case are one name."""

from collections import Counter
from collections.abc import Iterable

from exchange.readers.problems import Notice

SHOWN = 5


def commonest_spellings(names: Iterable[str], what: str, warnings: list[Notice]) -> dict[str, str]:
    """Maps each rarer spelling to the commonest."""
    commonest: dict[str, str] = {}
    changes = {}
    for name, _ in Counter(names).most_common():
        usual = commonest.setdefault(name.casefold(), name)
        if usual != name:
            changes[name] = usual
    pairs = [f'"{rare}" as "{usual}"' for rare, usual in changes.items()]
    listed = ", ".join(pairs[:SHOWN])
    if len(pairs) > SHOWN:
        warnings.append(Notice(f"Read the {what} {listed} and more: only letter case differs."))
    elif pairs:
        warnings.append(Notice(f"Read the {what} {listed}: only letter case differs."))
    return changes
