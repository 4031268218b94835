"""Names that differ only in letter case are one name."""

from collections import Counter
from collections.abc import Iterable


def commonest_spellings(names: Iterable[str], what: str, warnings: list[str]) -> dict[str, str]:
    """Maps each rarer spelling to the commonest."""
    usual: dict[str, str] = {}
    changes = {}
    for name, _ in Counter(names).most_common():
        if usual.setdefault(name.casefold(), name) != name:
            changes[name] = usual[name.casefold()]
    if changes:
        pairs = ", ".join(f'"{rare}" as "{common}"' for rare, common in list(changes.items())[:5])
        warnings.append(f"Read the {what} {pairs}{' and more' if len(changes) > 5 else ''}: only letter case differs.")
    return changes
