"""Who has voted enough, and what lacks votes."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from statistics import median

from accounts.models import Person
from rankings.boards import Context, Results
from rankings.parts import PARTICIPATION, Conduct
from reports.team.head_to_head import Matchups
from studies.models import Contestant, Topic
from voting.models import Voter
from voting.visibility import Viewer, natural_order

ENOUGH_VOTES = 20  # A model or topic lacks votes below this, or below a third of what is usual.


@dataclass(frozen=True)
class Participant:
    name: str
    group: str
    group_id: int | None
    person: Person | None  # None for an imported or simulated voter.
    voter_id: int | None  # None for someone who has never opened the voting page.
    is_withheld: bool  # The reader may know how many votes they cast, and nothing of how.
    is_excluded: bool
    votes: int = 0
    flags: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Coverage:
    """How many votes each model has, or each topic."""

    rows: list[tuple[Contestant | Topic, int]]  # Fewest first.
    lacking: list[tuple[Contestant | Topic, int]]
    most: int  # What a full bar stands for.
    is_blind: bool  # Whether the reader's own votes are left out.


def participants(results: Results, viewer: Viewer, latest: Mapping[int, int] | None = None) -> list[Participant]:
    """Those whom the reader oversees: the flagged and excluded first, then those with the fewest votes.

    `latest` holds each voter's number of votes, to use in place of the analysis's, which may be behind.
    """
    found = results.team_part(PARTICIPATION)
    conduct = {int(pk): each for pk, each in found.people.items()} if found else {}
    counted = {pk: each.votes for pk, each in conduct.items()} if latest is None else latest
    # The example's people have no accounts, so those without votes are not among the invited.
    simulated = {voter.pk: 0 for voter in viewer.voters.values() if voter.kind == Voter.Kind.SIMULATED}
    voted = {**simulated, **counted}
    rows = [_voter(results, viewer, pk, votes, conduct.get(pk)) for pk, votes in voted.items() if viewer.oversees(pk)]
    voter_of = {voter.person_id: voter.pk for voter in viewer.voters.values()}
    for person in Person.objects.filter(pk__in=results.invited):
        voter_id = voter_of.get(person.pk)
        if viewer.oversees_person(person) and voter_id not in voted:
            rows.append(_yet_to_vote(results, viewer, person, voter_id))
    return sorted(rows, key=lambda row: (not (row.flags or row.is_excluded), row.votes, natural_order(row.name)))


def _voter(results: Results, viewer: Viewer, pk: int, votes: int, conduct: Conduct | None) -> Participant:
    voter = viewer.voters.get(pk)
    is_read = viewer.reads(pk)
    return Participant(
        name=viewer.name(pk),
        group=viewer.group_name(pk),
        group_id=viewer.membership.of_voter(voter.pk) if voter else None,
        person=voter.person if voter else None,
        voter_id=pk,
        is_withheld=not is_read,
        is_excluded=pk in results.excluded,
        votes=votes,
        flags=_flags(conduct) if conduct and is_read else [],
    )


def _yet_to_vote(results: Results, viewer: Viewer, person: Person, voter_id: int | None) -> Participant:
    group_id = viewer.membership.of_person(person)
    return Participant(
        name=str(person),
        group=viewer.membership.name(group_id),
        group_id=group_id,
        person=person,
        voter_id=voter_id,
        is_withheld=not viewer.reads_person(person),
        is_excluded=voter_id in results.excluded,
    )


def participation_report(results: Results, viewer: Viewer, latest: Mapping[int, int] | None = None) -> Context:
    """For reports/team/participation.html, and the page People."""
    found = results.team_part(PARTICIPATION)
    target = results.study.target_votes
    everyone = participants(results, viewer, latest)
    return {
        "target": target,
        "rows": everyone,
        "people": len(everyone),
        "reached": sum(row.votes >= target for row in everyone),
        "silent": sum(not row.votes for row in everyone),
        "has_groups": any(row.group for row in everyone),
        "flagged": sum(bool(row.flags) for row in everyone),
        "models": _cover_models(results, viewer, found.models if found else {}),
        "topics": _cover_topics(results, found.topics if found else {}),
        "agreement": found.agreement if found else None,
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
    rows = []
    for key, topic in results.named_topics.items():
        if key in votes and topic.pk not in results.retired_topics:
            rows.append((topic, votes[key]))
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
