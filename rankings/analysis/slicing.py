"""Fitting the team's ranking to part of its votes. Only workers import this."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from jobs.isolation import compute
from jobs.leases import Run
from rankings.filters import RECENT_DAYS, Filter, groups_in
from rankings.loading import Votes, is_heavy, load_votes
from rankings.models import Slice
from rankings.stats.classic import classic
from rankings.stats.figures import Ranking
from rankings.stats.plain import to_plain
from rankings.stats.pooling import PooledFit, fit_pooled
from rankings.stats.posterior import Belief
from rankings.stats.ranking import rank_one
from rankings.stats.table import Bools, VoteTable
from studies.models import Study

Json = dict[str, Any]

MOST_GROUPS = 50  # Further ones are fitted when someone asks.


def single_filters(study: Study, votes: Votes) -> list[Filter]:
    return [
        *(Filter(topic=int(topic)) for topic in votes.table.topics),
        *(Filter(group=group.pk) for group in groups_in(study)[:MOST_GROUPS]),
        *(Filter(period=period) for period in RECENT_DAYS),
    ]


def fit_slices(study: Study, votes: Votes, filters: Iterable[Filter], whole: PooledFit | None = None) -> Json:
    """By each filter's key, the fields of its Slice."""
    table, found = votes.table, {}
    counted = ~_by_voters(table, votes.excluded)
    fits = {counted.tobytes(): whole} if whole else {}
    for chosen in filters:
        basis, rows = chosen.basis(study), counted.copy()
        if chosen.group:
            rows &= _by_voters(table, map(str, chosen.members(study)))
        outside = _votes_by_voter(table.select(counted & ~rows))
        if chosen.period:
            rows &= np.isin(votes.ids, list(chosen.in_period(study.votes.ranked()).values_list("pk", flat=True)))
        result: Json = {"voters": {}}
        if (shown := rows & _on_topic(table, chosen.topic)).any():
            fit = fits.get(rows.tobytes()) or fits.setdefault(rows.tobytes(), fit_pooled(table.select(rows)))
            result = _result(fit, table.select(shown), str(chosen.topic or ""))
        found[chosen.key] = {"basis": basis, "result": result | {"outside": outside}}
    return found


def store_slices(study_id: int, revision: int, found: Json) -> None:
    for key, fields in found.items():
        rows = Slice.objects.filter(study=study_id, key=key, revision__lte=revision)
        if not rows.update(revision=revision, **fields) and Study.objects.filter(pk=study_id).exists():
            new = Slice(study_id=study_id, key=key, revision=revision, **fields)
            Slice.objects.bulk_create([new], ignore_conflicts=True)


def fit_wanted(run: Run, study_id: int) -> None:
    """The job behind a filter that the analysis does not keep ready."""
    study = Study.objects.filter(pk=study_id, slices__is_wanted=True).first()
    if study and (found := compute(f"{__name__}.find_wanted", study_id, heavy=is_heavy(study))):
        slices = {key: fields | {"is_wanted": False} for key, fields in found["slices"].items()}
        store_slices(study_id, found["revision"], slices)


def find_wanted(study_id: int) -> Json | None:
    if not (study := Study.objects.filter(pk=study_id).first()):
        return None
    filters = [Filter.from_key(key) for key in study.slices.filter(is_wanted=True).values_list("key", flat=True)]
    return {"revision": study.revision, "slices": fit_slices(study, load_votes(study), filters)}


def _result(fit: PooledFit, shown: VoteTable, topic: str) -> Json:
    voters = _votes_by_voter(shown)
    if topic and topic not in fit.topics.names and len(shown) < len(fit.table):
        fit = fit_pooled(shown)
    result = {
        "votes": len(shown),
        "people": len(voters),
        "voters": voters,
        "ranking": _ranking(fit, shown, topic, style_controlled=False),
        "style_controlled": _ranking(fit, shown, topic, style_controlled=True) if fit.has_style else None,
        "classic": classic(shown),
    }
    return to_plain(result)


def _ranking(fit: PooledFit, shown: VoteTable, topic: str, *, style_controlled: bool) -> Ranking:
    """A topic starts from all topics together and moves as far as its votes justify, as in the table of topics."""
    belief, topics = fit.team(style_controlled=style_controlled), fit.topics
    if topic in topics.names:
        shift = np.eye(len(topics.team_mix))[topics.names.index(topic)] - topics.team_mix
        belief = Belief(belief.mean + shift @ topics.effect, belief.covariance + np.diag(shift**2 @ topics.variance))
    return rank_one(fit, belief, shown.votes_by_model())


def _by_voters(table: VoteTable, voters: Iterable[str]) -> Bools:
    wanted = set(voters)
    return np.array([voter in wanted for voter in table.voters], bool)[table.voter]


def _on_topic(table: VoteTable, topic: int | None) -> Bools:
    return np.array([not topic or name == str(topic) for name in (*table.topics, "")])[table.topic]


def _votes_by_voter(table: VoteTable) -> dict[str, int]:
    return {table.voters[voter]: count for voter, count in enumerate(np.bincount(table.voter).tolist()) if count}
