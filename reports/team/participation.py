"""Who has voted enough, and what lacks votes."""

from dataclasses import dataclass, field
from statistics import median
from typing import Any, TypeVar

from django.core.paginator import Paginator

from accounts.models import Person
from rankings.boards import Context, Results
from reports.team.head_to_head import Matchups
from voting.visibility import Viewer, natural_order

T = TypeVar("T")

PEOPLE_A_PAGE = 100
ENOUGH_VOTES = 20  # A model or topic lacks votes below this, or below a third of what is usual.


@dataclass(frozen=True)
class Participant:
    name: str
    group: str
    voter_id: int | None = None
    votes: int = 0
    flags: list[str] = field(default_factory=list)
    is_excluded: bool = False


def participants(results: Results, viewer: Viewer) -> list[Participant]:
    """Those whom the reader may see: the flagged and excluded first, then those with the fewest votes."""
    voted = (results.team_part("participation") or {}).get("people", {})
    rows = [
        Participant(
            viewer.name(pk), viewer.group_name(pk), int(pk), found["votes"], _flags(found), int(pk) in results.excluded
        )
        for pk, found in voted.items()
        if viewer.reads(pk)
    ]
    voter_of = {voter.person_id: voter.pk for voter in viewer.voters.values()}
    for person in Person.objects.filter(pk__in=results.invited).select_related("group"):
        voter_id = voter_of.get(person.pk)
        if viewer.reads_person(person) and str(voter_id) not in voted:
            excluded = voter_id in results.excluded
            rows.append(Participant(str(person), str(person.group or ""), voter_id, is_excluded=excluded))
    return sorted(rows, key=lambda row: (not (row.flags or row.is_excluded), row.votes, natural_order(row.name)))


def participation_report(results: Results, viewer: Viewer, *, search: str = "", page: str | None = None) -> Context:
    """For reports/team/participation.html. With no `page`, it holds everyone."""
    found, target = results.team_part("participation") or {}, results.study.target_votes
    everyone = participants(results, viewer)
    rows = [row for row in everyone if search.casefold() in f"{row.name}\n{row.group}".casefold()]
    in_play = {key: model for key, model in results.contestants.items() if not model.retired_at}
    votes, matchups = found.get("models", {}), Matchups(results, viewer)
    by_model = {model: max(votes.get(key, 0) - matchups.own_votes(model), 0) for key, model in in_play.items()}
    topics = found.get("topics", {})
    return {
        "target": target,
        "people": len(everyone),
        "reached": sum(row.votes >= target for row in everyone),
        "silent": sum(not row.votes for row in everyone),
        "has_groups": any(row.group for row in everyone),
        "flagged": sum(bool(row.flags) for row in everyone),
        "page": Paginator(rows, len(everyone) + 1 if page is None else PEOPLE_A_PAGE).get_page(page),
        "models": _coverage(by_model) | {"is_blind": viewer.is_blind} if by_model else {},
        "topics": _coverage({topic: topics[key] for key, topic in results.topics.items() if key in topics}),
        "agreement": found.get("agreement"),
        "linked": page is not None,
    }


def _coverage(votes: dict[T, int]) -> Context:
    if not votes:
        return {}
    rows = sorted(votes.items(), key=lambda row: row[1])
    enough = max(ENOUGH_VOTES, median(votes.values()) / 3)
    return {"rows": rows, "lacking": [row for row in rows if row[1] < enough], "most": max(rows[-1][1], ENOUGH_VOTES)}


def _flags(found: dict[str, Any]) -> list[str]:
    flags = []
    if found["one_sided"]:
        side, count = ("A", found["left"]) if found["left"] > found["right"] else ("B", found["right"])
        flags.append(f"One-sided: chose {side} {count} of {found['left'] + found['right']} times")
    if found["hasty"]:
        flags.append(f"Very fast: {found['fast']} of {found['timed']} votes in under 2 seconds")
    return flags
