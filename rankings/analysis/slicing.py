"""Fitting the team's ranking to part of its votes. Only workers import this."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from jobs.isolation import compute
from jobs.leases import Run
from rankings.filters import RECENT_DAYS, Filter
from rankings.loading import Votes, is_heavy, load_votes
from rankings.models import Slice
from rankings.stats.classic import classic
from rankings.stats.figures import GroupResult, Ranking
from rankings.stats.plain import to_plain
from rankings.stats.pooling import PooledFit, fit_pooled
from rankings.stats.posterior import Belief
from rankings.stats.ranking import rank_one
from rankings.stats.results import group_results
from rankings.stats.table import Bools, VoteTable
from rankings.stored import GroupApart, RankedSlice, SliceResult
from rankings.storing import storing_results
from studies.models import Study
from voting.membership import Membership

MOST_GROUPS = 50  # Further ones are fitted when someone asks.


@dataclass(frozen=True)
class FittedSlice:
    basis: str
    result: RankedSlice | SliceResult


@dataclass(frozen=True)
class WantedSlices:
    revision: int
    slices: dict[str, FittedSlice]


def single_filters(study: Study, votes: Votes) -> list[Filter]:
    topics = [Filter(topic=int(topic)) for topic in votes.table.topics]
    groups = [Filter(group=pk) for pk in Membership(study).listed()][:MOST_GROUPS]
    periods = [Filter(period=period) for period in RECENT_DAYS]
    return topics + groups + periods


def fit_slices(
    study: Study, votes: Votes, filters: Sequence[Filter], whole: PooledFit | None = None
) -> dict[str, FittedSlice]:
    """By each filter's key. Filters that differ only in their topic share a fit, which may be `whole`.

    A group is read from the fit to all votes, if it has terms there and no topic or period narrows the votes.
    """
    table = votes.table
    counted = ~_by_voters(table, votes.excluded)
    if not whole and any(chosen.group and not chosen.topic for chosen in filters):
        whole = fit_pooled(table.select(counted))
    fits = {counted.tobytes(): whole} if whole else {}
    groups = group_results(whole) if whole else {}
    ungrouped = [voter for voter in _votes_by_voter(table.select(counted)) if table.group_of.get(voter) not in groups]
    found = {}
    for chosen in filters:
        basis = chosen.basis(study)
        rows = counted.copy()
        if str(chosen.group) in groups:  # As the fit saw it, should someone have moved since.
            members = [voter for voter, group in table.group_of.items() if group == str(chosen.group)]
            rows &= _by_voters(table, members)
        elif chosen.group:
            rows &= _by_voters(table, map(str, chosen.members(study)))
        outside = _votes_by_voter(table.select(counted & ~rows))
        is_narrowed = bool(chosen.topic)
        if chosen.period:
            ids = chosen.in_period(study.votes.ranked()).values_list("pk", flat=True)
            in_period = np.isin(votes.ids, list(ids))
            is_narrowed |= not in_period[counted].all()
            rows &= in_period
        shown = rows & _on_topic(table, chosen.topic)
        if str(chosen.group) in groups and not is_narrowed:
            result = _rank_group(groups[str(chosen.group)], table.select(shown), outside, ungrouped)
            found[chosen.key] = FittedSlice(basis, result)
        elif shown.any():
            selection = rows.tobytes()
            if selection not in fits:
                fits[selection] = fit_pooled(table.select(rows))
            result = _rank_slice(fits[selection], table.select(shown), str(chosen.topic or ""), outside)
            found[chosen.key] = FittedSlice(basis, result)
        else:
            found[chosen.key] = FittedSlice(basis, SliceResult(voters={}, outside=outside))
    return found


def store_slices(study_id: int, revision: int, slices: Mapping[str, FittedSlice], *, were_wanted: bool = False) -> None:
    for key, fitted in slices.items():
        fields = {"revision": revision, "basis": fitted.basis, "result": to_plain(fitted.result)}
        if were_wanted:
            fields["is_wanted"] = False
        with storing_results(study_id, revision) as is_valid:
            if not is_valid:
                return
            updated = Slice.objects.filter(study=study_id, key=key, revision__lte=revision).update(**fields)
            if not updated:
                Slice.objects.bulk_create([Slice(study_id=study_id, key=key, **fields)], ignore_conflicts=True)


def fit_wanted(run: Run, study_id: int) -> None:
    """The job behind a filter that the analysis does not keep ready."""
    study = Study.objects.filter(pk=study_id, slices__is_wanted=True).first()
    if not study:
        return
    found = compute(find_wanted, study_id, heavy=is_heavy(study), awaited=True)
    if found:
        store_slices(study_id, found.revision, found.slices, were_wanted=True)


def find_wanted(study_id: int) -> WantedSlices | None:
    study = Study.objects.filter(pk=study_id).first()
    if not study:
        return None
    keys = study.slices.filter(is_wanted=True).values_list("key", flat=True)
    filters = [Filter.from_key(key) for key in keys]
    return WantedSlices(study.revision, fit_slices(study, load_votes(study), filters))


def _rank_slice(fit: PooledFit, shown: VoteTable, topic: str, outside: dict[str, int]) -> RankedSlice:
    voters = _votes_by_voter(shown)
    if topic and topic not in fit.topics.names and len(shown) < len(fit.table):
        fit = fit_pooled(shown)
    return RankedSlice(
        voters=voters,
        outside=outside,
        votes=len(shown),
        people=len(voters),
        ranking=_ranking(fit, shown, topic, style_controlled=False),
        style_controlled=_ranking(fit, shown, topic, style_controlled=True) if fit.has_style else None,
        classic=classic(shown),
    )


def _rank_group(group: GroupResult, shown: VoteTable, outside: dict[str, int], ungrouped: list[str]) -> RankedSlice:
    result = RankedSlice(
        voters=_votes_by_voter(shown),
        outside=outside,
        votes=group.votes,
        people=group.people,
        ranking=group.ranking,
        style_controlled=group.style_controlled,
        classic=classic(shown),
    )
    if not ungrouped:
        return result
    fit = fit_pooled(shown)
    controlled = _ranking(fit, shown, "", style_controlled=True) if fit.has_style else None
    return replace(result, apart=GroupApart(ungrouped, _ranking(fit, shown, "", style_controlled=False), controlled))


def _ranking(fit: PooledFit, shown: VoteTable, topic: str, *, style_controlled: bool) -> Ranking:
    """A topic starts from all topics together and moves as far as its votes justify, as in the table of topics."""
    belief = fit.team(style_controlled=style_controlled)
    topics = fit.topics
    if topic in topics.names:
        this_topic_alone = np.eye(len(topics.team_mix))[topics.names.index(topic)]
        shift = this_topic_alone - topics.team_mix
        mean = belief.mean + shift @ topics.effect
        covariance = belief.covariance + np.diag(shift**2 @ topics.variance)
        belief = Belief(mean, covariance)
    return rank_one(fit, belief, shown.votes_by_model())


def _by_voters(table: VoteTable, voters: Iterable[str]) -> Bools:
    wanted = set(voters)
    return np.array([voter in wanted for voter in table.voters], bool)[table.voter]


def _on_topic(table: VoteTable, topic: int | None) -> Bools:
    names = (*table.topics, "")  # A vote without a topic has the position -1.
    is_wanted = np.array([not topic or name == str(topic) for name in names])
    return is_wanted[table.topic]


def _votes_by_voter(table: VoteTable) -> dict[str, int]:
    counts = np.bincount(table.voter).tolist()
    return {table.voters[voter]: count for voter, count in enumerate(counts) if count}
