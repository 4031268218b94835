"""A study's votes as the table that the statistics take. Models, voters and topics are named by their ids."""

from dataclasses import dataclass

import numpy as np

from rankings.stats.table import VoteTable
from rankings.topics.placements import with_topics
from rankings.vote_rows import OUTCOMES, Ids, VoteRows, positions, read_rows, turn_keys
from studies.models import Study
from voting.models import Choice, Voter

LIGHT_VOTES = 1000  # So few take less time to analyse than a process takes to start.
_SCORES = np.array([{Choice.LEFT: 1.0, Choice.RIGHT: 0.0}.get(choice, 0.5) for choice in OUTCOMES])


@dataclass(frozen=True, eq=False)
class Votes:
    table: VoteTable  # A linked voter's votes are their member's.
    ids: Ids  # Of the vote in each row.
    excluded: frozenset[str]  # From the team's result: pass it to `fit_pooled`.
    members: frozenset[str]  # The voters who can be dealt ballots, with votes or without.


def is_heavy(study: Study) -> bool:
    return study.votes.all()[LIGHT_VOTES:].exists()


def load_votes(study: Study) -> Votes:
    return tabulate(study, read_rows(study.votes.ranked()))


def tabulate(study: Study, rows: VoteRows) -> Votes:
    """Links, exclusions and topics are read afresh each time, so `rows` stay good when those change."""
    people = study.voters.exclude(kind=Voter.Kind.JUDGE).order_by("pk")
    voters = list(people.values_list("pk", "linked_to", "excluded_at", "person"))
    owners = _ids([pk for pk, linked_to, *_ in voters if not linked_to])
    owner_at = np.append(positions(owners, _ids([linked_to or pk for pk, linked_to, *_ in voters])), -1)
    voter = owner_at[positions(_ids([pk for pk, *_ in voters]), rows.column("voter"))]
    models = _ids(list(study.contestants.shared().order_by("pk").values_list("pk", flat=True)))
    a, b = (positions(models, rows.column(side)) for side in ("left", "right"))
    asked = turn_keys(rows.column("prompt"), rows.column("turns"))
    prompts = np.unique(asked[rows.column("prompt") > 0])
    topics, topic = _topics(study, rows.column("prompt"))
    outcome, has_texts = rows.column("outcome"), not np.isnan(rows.style[:, :, 0]).all()
    table = VoteTable(
        models=_names(models),
        voters=_names(owners),
        prompts=tuple(prompts.tolist()),
        topics=_names(topics),
        voter=voter,
        a=a,
        b=b,
        score=_SCORES[outcome],
        both_bad=outcome == OUTCOMES.index(Choice.BOTH_BAD),
        prompt=positions(prompts, asked),
        topic=topic,
        style_a=rows.style[:, 0].astype(np.float64) if has_texts else None,
        style_b=rows.style[:, 1].astype(np.float64) if has_texts else None,
    )
    known = (voter >= 0) & (a >= 0) & (b >= 0)  # An import may have been undone since the rows were read.
    return Votes(
        table if known.all() else table.select(known),
        rows.column("pk")[known],
        excluded=frozenset(str(pk) for pk, linked_to, excluded_at, _ in voters if excluded_at and not linked_to),
        members=frozenset(str(pk) for pk, linked_to, _, person in voters if person and not linked_to),
    )


def _topics(study: Study, prompt: Ids) -> tuple[Ids, Ids]:
    """The topics that have prompts, and each vote's position among them."""
    rows = with_topics(study).filter(topic_pk__isnull=False).order_by("pk").values_list("pk", "topic_pk")
    prompt_ids, topic_ids = np.array(list(rows), np.int64).reshape(-1, 2).T
    topics, topic_at = np.unique(topic_ids, return_inverse=True)
    return topics, np.append(topic_at, -1)[positions(prompt_ids, prompt)]


def _ids(values: list[int]) -> Ids:
    return np.array(values, np.int64)


def _names(ids: Ids) -> tuple[str, ...]:
    return tuple(map(str, ids.tolist()))
