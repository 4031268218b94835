"""What the pooled model says about the team, its groups and each person."""

import math
from collections.abc import Collection, Iterator

import numpy as np

from rankings.stats import differing
from rankings.stats.design import FIRST_STYLE, SIDE
from rankings.stats.figures import Estimate, GroupResult, HeadStart, PersonResult, Ranking, TeamResult
from rankings.stats.pooling import PooledFit
from rankings.stats.posterior import Belief
from rankings.stats.ranking import Z95, rank_all, rank_one
from rankings.stats.scale import POINTS_PER_LOGIT
from rankings.stats.table import STYLE_FEATURES, Floats, Ints


def team_result(fit: PooledFit) -> TeamResult:
    table = fit.table
    votes = fit.table.votes_by_model()
    names, readout = _habits(fit)
    side, *taste = _estimates(fit.posterior.team(readout))
    both_bad = table.votes_by_model(table.both_bad) / np.maximum(votes, 1)
    models = np.array(table.models, object)
    group_count = fit.model_group.max(initial=-1) + 1
    return TeamResult(
        votes=len(table),
        people=int(np.count_nonzero(fit.votes_by_voter)),
        ranking=rank_one(fit, fit.team(), votes),
        style_controlled=rank_one(fit, fit.team(style_controlled=True), votes) if fit.has_style else None,
        taste=dict(zip(names, taste, strict=True)),
        side_bias=side,
        both_bad=dict(zip(models[fit.rated], both_bad[fit.rated].tolist(), strict=True)),
        unrated=tuple(models[~fit.rated]),
        groups=tuple(tuple(models[fit.model_group == group]) for group in range(group_count)),
    )


def group_results(fit: PooledFit) -> dict[str, GroupResult]:
    """For each of `fit.groups`."""
    results = {}
    for group in fit.groups:
        voters = fit.posterior.voters_of(fit.group_number(group))
        rows = voters[fit.table.voter]
        votes = fit.table.votes_by_model(rows)
        controlled = fit.team(group=group, style_controlled=True)
        results[group] = GroupResult(
            votes=int(rows.sum()),
            people=int(voters.sum()),
            ranking=rank_one(fit, fit.team(group=group), votes),
            style_controlled=rank_one(fit, controlled, votes) if fit.has_style else None,
        )
    return results


def group_prediction(fit: PooledFit, group: str) -> Ranking:
    """For someone in one of `fit.groups` who has not voted: its ranking, with intervals as wide as people differ."""
    return rank_one(fit, fit.stranger(group), np.zeros(len(fit.table.models), np.intp))


def head_start_result(fit: PooledFit) -> HeadStart | None:
    if not fit.fitting.design.judge:
        return None
    judge_column = len(fit.fitting.shared) - 2  # Before the blank one.
    readout = np.eye(len(fit.fitting.shared))[[judge_column]] * 100 / POINTS_PER_LOGIT
    (weight,) = _estimates(fit.posterior.team(readout))
    agreement = np.sign(fit.fitting.covariates[:, -1].round(3) * (fit.table.score - 0.5))
    return HeadStart(weight, votes=int(np.count_nonzero(agreement)), agreed=int((agreement > 0).sum()))


def people_results(fit: PooledFit, voters: Collection[str] | None = None) -> dict[str, PersonResult]:
    """For these voters, or for all of the table's, including those with no votes and those excluded."""
    return dict(sorted(each_person(fit, voters), key=lambda item: item[0]))


def each_person(fit: PooledFit, voters: Collection[str] | None = None) -> Iterator[tuple[str, PersonResult]]:
    """As `people_results`, in no set order and without holding them all in memory."""
    for source, wanted in fit.sources(voters):
        p_values = differing.p_values(source).tolist()
        rows = source.table.rows_by_voter()
        names, readout = _habits(source)
        habits: dict[int, tuple[Estimate, ...]] = {}
        for batch, beliefs in source.posterior.people(readout, wanted):
            habits.update(zip(batch.tolist(), _stacked_estimates(beliefs), strict=True))
        as_written = _rankings(source, wanted, rows, style_controlled=False)
        controlled = _rankings(source, wanted, rows, style_controlled=True)
        for voter, ranking in as_written:
            name = source.table.voters[voter]
            side_bias, *taste = habits[voter]
            result = PersonResult(
                votes=len(rows[voter]),
                ranking=ranking,
                style_controlled=next(controlled)[1] if source.has_style else None,
                taste=dict(zip(names, taste, strict=True)),
                side_bias=side_bias,
                differs=p_values[voter] < differing.LEVEL,
                p_value=p_values[voter],
                excluded=name in fit.excluded,
            )
            yield name, result


def _rankings(
    fit: PooledFit, wanted: np.ndarray, rows: list[Ints], *, style_controlled: bool
) -> Iterator[tuple[int, Ranking]]:
    for voters, beliefs in fit.people(wanted, style_controlled=style_controlled):
        votes = np.array([fit.table.votes_by_model(rows[voter]) for voter in voters])
        yield from zip(voters.tolist(), rank_all(fit, beliefs, votes), strict=True)


def _habits(fit: PooledFit) -> tuple[list[str], Floats]:
    """The style features that vary, and the readout of side bias and of taste for each of them."""
    design = fit.fitting.design
    size = len(fit.table.models)
    varied = np.flatnonzero(fit.fitting.covariates[:, design.style].any(axis=0))
    covariates = np.concatenate([[SIDE], FIRST_STYLE + varied])
    columns = np.eye(len(fit.fitting.shared))[size + covariates]
    if design.judge:  # Whoever follows the judge shares its taste.
        columns[1:, -2] = design.judge.by_style[varied]
    columns[1:] *= math.log(2) / design.style_spread[varied, None]
    return [STYLE_FEATURES[feature] for feature in varied], columns


def _estimates(belief: Belief) -> tuple[Estimate, ...]:
    return _stacked_estimates(Belief(belief.mean[None], belief.covariance[None]))[0]


def _stacked_estimates(beliefs: Belief) -> list[tuple[Estimate, ...]]:
    value = POINTS_PER_LOGIT * beliefs.mean
    variance = np.diagonal(beliefs.covariance, axis1=1, axis2=2)
    margin = POINTS_PER_LOGIT * Z95 * np.sqrt(variance.clip(0))
    columns = (value.round(2), (value - margin).round(2), (value + margin).round(2), np.abs(value) > margin)
    listed = [column.tolist() for column in columns]
    return [tuple(map(Estimate, *fields)) for fields in zip(*listed, strict=True)]
