"""How far apart two models usually write, as one short text that a ballot, its vote and a file's cell all hold.

The dealer seeks out answers that are unusual for their model, so the votes alone would give a false picture of this.
"""

import re
from collections.abc import Iterable
from functools import lru_cache

from studies.style import Style

LARGEST_GAP = 50  # Far past any two real texts.
_PART = re.compile(r"([a-z]+)=(-?[0-9]{1,2}(?:\.[0-9]{1,6})?)")


def write_gap(gaps: Iterable[float]) -> str:
    """From left minus right in mean log counts, for each field of `Style`. Such as "length=-1.02 lists=0.31"."""
    rounded = (round(gap, 2) + 0.0 for gap in gaps)  # The sum turns -0.0 into 0.0.
    named = zip(Style._fields, rounded, strict=True)
    return " ".join(f"{name}={gap:g}" for name, gap in named if gap or name == "length")


@lru_cache(maxsize=4096)
def read_gap(text: str) -> tuple[float, ...]:
    """Raises ValueError for any other text than `write_gap` gives."""
    gaps = {}
    for part in text.split():
        found = _PART.fullmatch(part)
        if not found or found[1] not in Style._fields or found[1] in gaps:
            raise ValueError(f"{part!r} is no gap in style.")
        gaps[found[1]] = float(found[2])
    if any(abs(gap) > LARGEST_GAP for gap in gaps.values()):
        raise ValueError(f"{text!r} has a gap past {LARGEST_GAP}.")
    return tuple(gaps.get(name, 0.0) for name in Style._fields)
