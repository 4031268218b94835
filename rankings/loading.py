"""A study's votes as the table that the statistics take. Models, voters, groups and topics are named by their ids."""

from dataclasses import dataclass, replace
from datetime import datetime
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from django.db.models import Count, Sum

from rankings.stats.head_start import score_answers
from rankings.stats.table import JudgeScores, VoteTable
from rankings.topics.placements import with_topics
from rankings.vote_rows import OUTCOMES, Ids, VoteRows, positions, read_rows, score_for_left, turn_keys
from studies.models import Study
from voting.membership import Membership
from voting.models import Choice, Vote, Voter
from voting.visibility import models_kept_back

LIGHT_VOTES = 1000  # So few take less time to analyse than a process takes to start.
JUDGES_REMEMBERED = 8
_SCORES = np.array([score_for_left(choice) for choice in OUTCOMES])


@dataclass(frozen=True, eq=False)
class Votes:
    table: VoteTable  # A linked voter's votes are their member's.
    ids: Ids  # Of the vote in each row.
    excluded: frozenset[str]  # From the team's result: pass it to `fit_pooled`.
    members: frozenset[str]  # The voters who can be dealt ballots, with votes or without.


class _VoterRow(NamedTuple):
    pk: int
    linked_to: int | None
    excluded_at: datetime | None
    person: int | None


def is_heavy(study: Study) -> bool:
    return study.votes.all()[LIGHT_VOTES:].exists()


def load_votes(study: Study) -> Votes:
    return with_head_start(study, tabulate(study, read_rows(study.votes.ranked())))


def with_head_start(study: Study, votes: Votes) -> Votes:
    """With the scores of the judge that an admin has named, if there is one."""
    judge = study.voters.filter(gives_head_start=True).first()
    if not judge:
        return votes
    verdicts = judge.votes.counted().aggregate(count=Count("pk"), checksum=Sum("pk"))
    version = (study.created_at, study.oldest_valid_revision, *verdicts.values())
    scores = _judge_scores(judge.pk, votes.table.models, version)
    return replace(votes, table=replace(votes.table, head_start=scores))


@lru_cache(JUDGES_REMEMBERED)
def _judge_scores(judge_id: int, models: tuple[str, ...], version: tuple[object, ...]) -> JudgeScores | None:
    """Verdicts on single dimensions count only where the judge gave none overall."""
    verdicts = Vote.objects.counted().filter(voter=judge_id)
    overall = verdicts.filter(dimension="")
    return score_answers(tabulate_verdicts(read_rows(overall if overall.exists() else verdicts), models))


def tabulate_verdicts(rows: VoteRows, models: tuple[str, ...]) -> VoteTable:
    """One judge's verdicts, but for those on other models."""
    voter = np.zeros(len(rows.ids), np.int64)
    table = tabulate_rows(rows, np.array(models, np.int64), voters=("judge",), voter=voter, topics=(), topic=voter - 1)
    return table.select((table.a >= 0) & (table.b >= 0))


def tabulate(study: Study, rows: VoteRows) -> Votes:
    """Links, exclusions, groups and topics are read afresh each time, so `rows` stay good when those change."""
    people = study.voters.exclude(kind=Voter.Kind.JUDGE).order_by("pk")
    voters = [_VoterRow(*row) for row in people.values_list(*_VoterRow._fields)]
    owners = [each for each in voters if not each.linked_to]  # A linked voter's votes go to one of these.
    owner_ids = _ids([each.pk for each in owners])
    owner_at = positions(owner_ids, _ids([each.linked_to or each.pk for each in voters]))
    cast_by = positions(_ids([each.pk for each in voters]), rows.column("voter"))
    voter = np.append(owner_at, -1)[cast_by]
    models = _ids(list(study.contestants.shared().order_by("pk").values_list("pk", flat=True)))
    topics, topic = _topics(study, rows.column("prompt"))
    table = tabulate_rows(rows, models, voters=_names(owner_ids), voter=voter, topics=_names(topics), topic=topic)
    groups = Membership(study).for_ranking()
    table = replace(table, group_of={str(each.pk): str(groups[each.pk]) for each in owners if each.pk in groups})
    known = (voter >= 0) & (table.a >= 0) & (table.b >= 0)  # An import may have been undone since the rows were read.
    if kept_back := [model.pk for model in models_kept_back(study)]:
        known &= ~np.isin(rows.column("left"), kept_back) & ~np.isin(rows.column("right"), kept_back)
    return Votes(
        table if known.all() else table.select(known),
        rows.column("pk")[known],
        excluded=frozenset(str(each.pk) for each in owners if each.excluded_at),
        members=frozenset(str(each.pk) for each in owners if each.person),
    )


def tabulate_rows(
    rows: VoteRows, models: Ids, *, voters: tuple[str, ...], voter: Ids, topics: tuple[str, ...], topic: Ids
) -> VoteTable:
    """`voter` and `topic` are each row's positions among the names. A model that is not in `models` is at -1."""
    asked = turn_keys(rows.column("prompt"), rows.column("turns"))
    prompts = np.unique(asked[rows.column("prompt") > 0])
    outcome = rows.column("outcome")
    percentile = rows.column("length_percentile")
    has_texts = not np.isnan(rows.style[:, :, 0]).all()
    has_usual_gaps = not np.isnan(rows.usual_style_gap[:, 0]).all()
    return VoteTable(
        models=_names(models),
        voters=voters,
        prompts=tuple(prompts.tolist()),
        topics=topics,
        voter=voter,
        a=positions(models, rows.column("left")),
        b=positions(models, rows.column("right")),
        score=_SCORES[outcome],
        both_bad=outcome == OUTCOMES.index(Choice.BOTH_BAD),
        prompt=positions(prompts, asked),
        topic=topic,
        style_a=rows.style[:, 0].astype(np.float64) if has_texts else None,
        style_b=rows.style[:, 1].astype(np.float64) if has_texts else None,
        length_percentile=percentile if (percentile >= 0).any() else None,
        usual_style_gap=rows.usual_style_gap.astype(np.float64) if has_usual_gaps else None,
    )


def _topics(study: Study, prompt: Ids) -> tuple[Ids, Ids]:
    """The topics that have prompts, and each vote's position among them."""
    rows = with_topics(study).filter(topic_pk__isnull=False).order_by("pk").values_list("pk", "topic_pk")
    prompt_ids, topic_ids = np.array(list(rows), np.int64).reshape(-1, 2).T
    topics, topic_at = np.unique(topic_ids, return_inverse=True)
    prompt_at = positions(prompt_ids, prompt)
    return topics, np.append(topic_at, -1)[prompt_at]


def _ids(values: list[int]) -> Ids:
    return np.array(values, np.int64)


def _names(ids: Ids) -> tuple[str, ...]:
    return tuple(map(str, ids.tolist()))
