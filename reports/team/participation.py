"""Who has voted enough, and what lacks votes."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from statistics import median

from django.core.paginator import Paginator

from accounts.models import Person
from rankings.boards import Context, Results
from rankings.parts import PARTICIPATION, Conduct
from reports.team.head_to_head import Matchups
from studies.models import Contestant, Topic
from voting.visibility import Viewer, natural_order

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


@dataclass(frozen=True)
class Coverage:
    """How many votes each model has, or each topic."""

    rows: list[tuple[Contestant | Topic, int]]  # Fewest first.
    lacking: list[tuple[Contestant | Topic, int]]
    most: int  # What a full bar stands for.
    is_blind: bool  # Whether the reader's own votes are left out.


def participants(results: Results, viewer: Viewer) -> list[Participant]:
    """Those whom the reader may see: the flagged and excluded first, then those with the fewest votes."""
    found = results.team_part(PARTICIPATION)
    voted = found.people if found else {}
    rows = [
        Participant(
            name=viewer.name(pk),
            group=viewer.group_name(pk),
            voter_id=int(pk),
            votes=conduct.votes,
            flags=_flags(conduct),
            is_excluded=int(pk) in results.excluded,
        )
        for pk, conduct in voted.items()
        if viewer.reads(pk)
    ]
    voter_of = {voter.person_id: voter.pk for voter in viewer.voters.values()}
    for person in Person.objects.filter(pk__in=results.invited):
        voter_id = voter_of.get(person.pk)
        if viewer.reads_person(person) and str(voter_id) not in voted:
            excluded = voter_id in results.excluded
            group = viewer.membership.name(viewer.membership.of_person(person))
            rows.append(Participant(str(person), group, voter_id, is_excluded=excluded))
    return sorted(rows, key=lambda row: (not (row.flags or row.is_excluded), row.votes, natural_order(row.name)))


def participation_report(results: Results, viewer: Viewer, *, search: str = "", page: str | None = None) -> Context:
    """For reports/team/participation.html. With no `page`, it holds everyone."""
    found = results.team_part(PARTICIPATION)
    target = results.study.target_votes
    everyone = participants(results, viewer)
    rows = [row for row in everyone if search.casefold() in f"{row.name}\n{row.group}".casefold()]
    rows_a_page = len(everyone) + 1 if page is None else PEOPLE_A_PAGE
    return {
        "target": target,
        "people": len(everyone),
        "reached": sum(row.votes >= target for row in everyone),
        "silent": sum(not row.votes for row in everyone),
        "has_groups": any(row.group for row in everyone),
        "flagged": sum(bool(row.flags) for row in everyone),
        "page": Paginator(rows, rows_a_page).get_page(page),
        "models": _cover_models(results, viewer, found.models if found else {}),
        "topics": _cover_topics(results, found.topics if found else {}),
        "agreement": found.agreement if found else None,
        "linked": page is not None,
    }


def _cover_models(results: Results, viewer: Viewer, votes: dict[str, int]) -> Coverage | None:
    matchups = Matchups(results, viewer)
    rows = []
    for key, model in results.contestants.items():
        if not model.retired_at:
            shown = votes.get(key, 0) - matchups.own_votes(model)
            rows.append((model, max(shown, 0)))
    return _coverage(rows, is_blind=viewer.is_blind)


def _cover_topics(results: Results, votes: dict[str, int]) -> Coverage | None:
    rows = [(topic, votes[key]) for key, topic in results.topics.items() if key in votes]
    return _coverage(rows, is_blind=False)


def _coverage(rows: Sequence[tuple[Contestant | Topic, int]], *, is_blind: bool) -> Coverage | None:
    if not rows:
        return None
    counts = [votes for _, votes in rows]
    enough = max(ENOUGH_VOTES, median(counts) / 3)
    fewest_first = sorted(rows, key=lambda row: row[1])
    lacking = [(each, votes) for each, votes in fewest_first if votes < enough]
    return Coverage(fewest_first, lacking, most=max(*counts, ENOUGH_VOTES), is_blind=is_blind)


def _flags(conduct: Conduct) -> list[str]:
    flags = []
    if conduct.one_sided:
        side = "A" if conduct.left > conduct.right else "B"
        chosen = max(conduct.left, conduct.right)
        flags.append(f"One-sided: chose {side} {chosen} of {conduct.left + conduct.right} times")
    if conduct.hasty:
        flags.append(f"Very fast: {conduct.fast} of {conduct.timed} votes in under 2 seconds")
    return flags
