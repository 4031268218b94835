"""The parts of the analysis, which each app declares in its `parts.py`.

To add a finding, declare its part there. The analysis job then runs it for every study, frozen reports keep it,
and pages read it with `Results.team_part` and `Results.person_part`.
"""

from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from django.utils.module_loading import autodiscover_modules

OfTeam = TypeVar("OfTeam")
OfPerson = TypeVar("OfPerson")


@dataclass(frozen=True)
class Part(Generic[OfTeam, OfPerson]):
    key: str  # Stored results carry it, so it never changes.
    # The dotted path of `finder(evidence) -> Findings`: a path, so that only workers import heavy libraries.
    finder: str
    team: type[OfTeam]  # What it finds about the team, or NoneType. The rules in rankings.stored hold for both types.
    person: type[OfPerson]


_declared: dict[str, Part[Any, Any]] = {}


def declare_part(key: str, *, finder: str, team: type[OfTeam], person: type[OfPerson]) -> Part[OfTeam, OfPerson]:
    if key in _declared:
        raise ValueError(f"Two parts of the analysis have the key '{key}'.")
    _declared[key] = Part(key, finder, team, person)
    return _declared[key]


def list_parts() -> list[Part[Any, Any]]:
    """In order of key, which is the same in every process."""
    autodiscover_modules("parts")
    return [_declared[key] for key in sorted(_declared)]
