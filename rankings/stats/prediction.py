"""Predict votes that have not been cast."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy.special import expit

from rankings.stats.blocks import length_band
from rankings.stats.design import style_gaps
from rankings.stats.fitting import Fitting
from rankings.stats.head_start import score_gaps
from rankings.stats.pooling import PooledFit, fit_pooled
from rankings.stats.table import STYLE_FEATURES, Floats, Ints, VoteTable

SUREST = 1e-4  # No prediction comes closer than this to 0 or 1.
CHECKED_VOTES = 20_000


class Circumstances(NamedTuple):
    """What a fit knows of some ballots, whoever votes on them."""

    a: Ints  # Among the fit's models, or -1.
    b: Ints
    covariates: Floats
    prompt: Ints  # Among the blocks of luck terms, or -1.
    mean: Floats  # What their topic, their length and their answers' luck add to the logit.
    variance: Floats


def predict(fit: PooledFit, rows: VoteTable, shifts: Mapping[str, Floats] | None = None) -> Floats:
    """Each row's expected score for its left model. Names are matched to the fit's, and any of them may be new.

    `shifts` adds logits over the fit's models for some voters, such as what a newcomer's writing suggests.
    """
    fitting = fit.fitting
    known = circumstances(fit, rows)
    a, b, covariates = known.a, known.b, known.covariates
    mean, variance = _starting_part(fitting, _groups(fit, rows), a, b, covariates)
    voter = _match(rows.voters, rows.voter, fit.table.voters)
    own_mean, own_variance = _family_part(fitting, "people", voter, a, b, covariates)
    mean += known.mean + own_mean
    variance += known.variance + own_variance
    if shifts:
        padded = np.pad(list(shifts.values()), (0, 1))
        voter = _match(rows.voters, rows.voter, list(shifts))
        mean += padded[voter, a] - padded[voter, b]
    # Averaging over what is unknown pulls a chance toward one half (MacKay's probit approximation).
    return expit(mean / np.sqrt(1 + np.pi / 8 * variance)).clip(SUREST, 1 - SUREST)


def circumstances(fit: PooledFit, rows: VoteTable) -> Circumstances:
    fitting = fit.fitting
    table = fit.table
    a = _match(rows.models, rows.a, table.models)
    b = _match(rows.models, rows.b, table.models)
    prompt = _match(rows.prompts, rows.prompt, table.prompts)
    covariates = _covariates(fitting, rows, prompt, a, b)
    percentile = np.full(len(rows), -1) if rows.length_percentile is None else rows.length_percentile
    blocks = {"lengths": length_band(percentile), "answers": np.full(len(rows), -1)}
    if answers := fitting.effects.get("answers"):
        blocks["answers"] = _match(rows.prompts, rows.prompt, answers.names)
    if topics := fitting.effects.get("topics"):
        known_topic = _topic_of_prompt(table, topics.block)[prompt]
        blocks["topics"] = np.where(rows.topic < 0, known_topic, _match(rows.topics, rows.topic, topics.names))
    any_length = np.append(fit.lengths.shift, 0)
    mean = np.where(percentile < 0, any_length[a] - any_length[b], 0)
    variance = np.zeros(len(rows))
    for name in fitting.effects:
        if name in blocks:
            family_mean, family_variance = _family_part(fitting, name, blocks[name], a, b, covariates)
            mean += family_mean
            variance += family_variance
    return Circumstances(a, b, covariates, blocks["answers"], mean, variance)


def topics_help(table: VoteTable) -> bool:
    """Whether the table's topics improve the prediction of votes on unseen prompts, by three-fold cross-validation."""
    random = np.random.default_rng(0)
    table = table.select(random.permutation(len(table))[:CHECKED_VOTES])
    fold = random.integers(3, size=len(table.prompts) + 1)[table.prompt]

    def loss(votes: VoteTable) -> float:
        scores = np.empty(len(votes))
        for each in range(3):
            held_out = fold == each
            fit = fit_pooled(votes.select(~held_out))
            scores[held_out] = predict(fit, votes.select(held_out))
        return log_loss(scores, votes.score)

    without_topics = replace(table, topics=(), topic=np.full(len(table), -1))
    return loss(table) < loss(without_topics)


def log_loss(predicted: Floats, score: Floats) -> float:
    return float(-(score * np.log(predicted) + (1 - score) * np.log1p(-predicted)).mean())


def _match(names: Sequence[Hashable], column: Ints, known: Sequence[Hashable]) -> Ints:
    index = {name: number for number, name in enumerate(known)}
    numbers = [index.get(name, -1) for name in names]
    return np.array([*numbers, -1])[column]


def _groups(fit: PooledFit, rows: VoteTable) -> Ints:
    """The number of each row's group. The rows say which it is only for voters whom the fit does not know."""
    known = set(fit.table.voters)
    groups = [(fit.table if voter in known else rows).group_of.get(voter) for voter in rows.voters]
    numbers = _match(groups, rows.voter, fit.groups)
    return np.where(numbers < 0, fit.fitting.groups.none, numbers)


def _starting_part(fitting: Fitting, group: Ints, a: Ints, b: Ints, covariates: Floats) -> tuple[Floats, Floats]:
    """From the team's terms and the group's. A new model, numbered -1, is in the blank column, and so is average."""
    start = fitting.shared + fitting.groups.terms
    covariance = fitting.eliminations["people"].groups.covariance.copy()
    covariance[:, -1, -1] = fitting.design.team_variance
    from_covariates = (covariates * start[group, len(fitting.table.models) : -1]).sum(axis=1)
    mean = start[group, a] - start[group, b] + from_covariates
    return mean, covariance[group, a, a] + covariance[group, b, b] - 2 * covariance[group, a, b]


def _family_part(
    fitting: Fitting, name: str, block: Ints, a: Ints, b: Ints, covariates: Floats
) -> tuple[Floats, Floats]:
    effects = fitting.effects[name]
    columns = [(a, 0, np.ones(len(a))), (b, 0, -np.ones(len(a)))]
    if effects.family.personal:
        size = len(fitting.table.models)
        for at, values in enumerate(covariates.T):
            columns.append((np.full(len(a), size + at), 1 + at, values))
    terms = np.append(effects.terms, 0)
    doubt = np.append(fitting.eliminations[name].slot_variance(), 0)
    prior = np.vstack([effects.variance, effects.usual])
    mean, variance = np.zeros((2, len(a)))
    for column, kind, values in columns:
        slot = effects.family.find(block, column)
        mean += values * terms[slot]
        unseen_doubt = prior[block, kind] * effects.scale[column]
        variance += values**2 * np.where(slot >= 0, doubt[slot], unseen_doubt)
    return mean, variance


def _topic_of_prompt(table: VoteTable, topic: Ints) -> Ints:
    found = np.full(len(table.prompts) + 1, -1)
    known = table.prompt >= 0
    np.maximum.at(found, table.prompt[known], topic[known])
    return found


def _covariates(fitting: Fitting, rows: VoteTable, prompt: Ints, a: Ints, b: Ints) -> Floats:
    design = fitting.design
    average = np.zeros((1, design.model_style.shape[1]))
    consensus = np.append(design.consensus, 0)
    model_style = np.vstack([design.model_style, average])
    design = replace(design, consensus=consensus, model_style=model_style)
    style_a = _recall_style(fitting.table, rows.style_a, prompt, a)
    style_b = _recall_style(fitting.table, rows.style_b, prompt, b)
    gaps = style_gaps(replace(rows, style_a=style_a, style_b=style_b))
    scores = fitting.table.head_start
    return design.covariates(a, b, gaps, score_gaps(scores, rows) if scores else None)


def _recall_style(table: VoteTable, given: Floats | None, prompt: Ints, model: Ints) -> Floats:
    """A row that names an answer without its text gets the style that the answer had in the votes."""
    style = np.full((len(model), len(STYLE_FEATURES)), np.nan) if given is None else given.copy()
    wanted = np.flatnonzero(np.isnan(style[:, 0]) & (prompt >= 0) & (model >= 0))
    if table.style_a is None or table.style_b is None or not wanted.size:
        return style
    size = len(table.models)
    keys = np.concatenate([table.prompt * size + table.a, table.prompt * size + table.b])
    seen = np.vstack([table.style_a, table.style_b])
    usable = np.flatnonzero(~np.isnan(seen[:, 0]))
    row_of = dict(zip(keys[usable].tolist(), usable.tolist(), strict=True))
    wanted_keys = prompt[wanted] * size + model[wanted]
    found = np.array([row_of.get(key, -1) for key in wanted_keys.tolist()])
    is_found = found >= 0
    style[wanted[is_found]] = seen[found[is_found]]
    return style
