"""What the pooled model knows of a vote besides its names: the side, the consensus, style and a judge's view."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.special import expit

from rankings.stats.head_start import score_gaps, usual_scores
from rankings.stats.table import STYLE_FEATURES, Floats, Ints, VoteTable
from rankings.stats.wins import laplacian, win_matrix

# Positions among the covariates. The style features follow where the votes have texts, and a judge comes last.
SIDE = 0
AGREEMENT = 1
FIRST_STYLE = 2
JUDGE_KIND = FIRST_STYLE + len(STYLE_FEATURES)
VOTERS_FOR_CONSENSUS = 5
VOTES_PER_VOICE = 50  # In the consensus, votes beyond about this many add little to a person's weight.
LEAST_STYLE_SPREAD = 0.25  # Keeps a feature that hardly ever varies from being magnified.


@dataclass(frozen=True, eq=False)
class JudgeDesign:
    by_model: Floats  # (models,) the score that each usually gets.
    by_style: Floats  # (features,) how much of a gap in scores goes with each gap in style.


@dataclass(frozen=True, eq=False)
class Design:
    consensus: Floats  # (models,) rough team logits, which each person follows more, or less, or opposes.
    team_variance: float
    style_spread: Floats  # (features,) the typical gap in log counts between two answers. Empty without texts.
    model_style: Floats  # (models, features) how each model usually writes, in units of that spread.
    judge: JudgeDesign | None = None

    @property
    def style(self) -> slice:
        return slice(FIRST_STYLE, FIRST_STYLE + len(self.style_spread))

    @property
    def kinds(self) -> Ints:
        """Each covariate's place among all that a study may have."""
        judge = [JUDGE_KIND] if self.judge else []
        return np.array([*range(self.style.stop), *judge])

    @property
    def slot_kinds(self) -> Ints:
        """The same, after a first place for the models."""
        return np.append(0, 1 + self.kinds)

    @property
    def width(self) -> int:
        return self.style.stop + bool(self.judge)

    def covariates(self, a: Ints, b: Ints, gaps: Floats | None, judge_gaps: Floats | None) -> Floats:
        """(votes, width). Where a text is missing, the models' usual styles stand in for it."""
        rows = np.ones((len(a), self.width))
        rows[:, AGREEMENT] = self.consensus[a] - self.consensus[b]
        if self.style_spread.size:
            usual = self.model_style[a] - self.model_style[b]
            if gaps is None:
                rows[:, self.style] = usual
            else:
                rows[:, self.style] = np.where(np.isnan(gaps), usual, gaps / self.style_spread)
        if self.judge:
            rows[:, -1] = judge_gaps
        return rows


def style_gaps(table: VoteTable) -> Floats | None:
    """Left minus right in log counts, NaN where either text is missing."""
    if table.style_a is None or table.style_b is None:
        return None
    return np.log1p(table.style_a) - np.log1p(table.style_b)


def voices(votes: Ints) -> Floats:
    """The weight of one vote by each person, given how many they cast."""
    return 1 / (1 + votes / VOTES_PER_VOICE)


def make_design(table: VoteTable) -> tuple[Design, Floats]:
    """With the covariates of the table's votes."""
    gaps = style_gaps(table)
    votes = np.bincount(table.voter, minlength=len(table.voters))
    weight = voices(votes)[table.voter]
    consensus, variance = _plain_fit(win_matrix(table.a, table.b, table.score, len(table.models), weight))
    if np.count_nonzero(votes) < VOTERS_FOR_CONSENSUS:
        consensus = np.zeros_like(consensus)  # It would mostly echo each person's own votes.
    style_spread, model_style = _usual_styles(table, gaps)
    design = Design(consensus, variance, style_spread, model_style)
    covariates = design.covariates(table.a, table.b, gaps, None)
    if not table.head_start:
        return design, covariates
    judge_gaps = score_gaps(table.head_start, table)
    by_model = usual_scores(table.head_start, table.models)
    unusual_style = covariates[:, design.style] - (model_style[table.a] - model_style[table.b])
    unusual_score = judge_gaps - (by_model[table.a] - by_model[table.b])
    ridge = unusual_style.T @ unusual_style + np.eye(len(style_spread))
    by_style: np.ndarray = np.linalg.solve(ridge, unusual_style.T @ unusual_score)
    return replace(design, judge=JudgeDesign(by_model, by_style)), np.column_stack([covariates, judge_gaps])


def _plain_fit(wins: Floats) -> tuple[Floats, float]:
    """Bradley-Terry under a normal prior whose variance is learned by EM, starting from two models' worth of 1."""
    games = wins + wins.T
    played = games.any(axis=1)
    logits = np.zeros(len(wins))
    variance = 1.0
    for _ in range(20):
        chance = expit(logits[:, None] - logits)
        curvature = laplacian(games * chance * (1 - chance))
        covariance = np.linalg.inv(curvature + np.eye(len(wins)) / variance)
        surplus_wins = (wins - games * chance).sum(axis=1)
        step = covariance @ (surplus_wins - logits / variance)
        logits += step / max(1.0, np.abs(step).max(initial=0))
        expected_squares = logits @ logits + covariance.diagonal()[played].sum()
        variance = float((expected_squares + 2) / (played.sum() + 2))
    return logits, variance


def _usual_styles(table: VoteTable, gaps: Floats | None) -> tuple[Floats, Floats]:
    """By least squares on the gaps, so that a model is not called wordy for having drawn the long tasks."""
    size = len(table.models)
    no_styles = np.zeros(0), np.zeros((size, 0))
    if gaps is None:
        return no_styles
    known = ~np.isnan(gaps).any(axis=1)
    if not known.any():
        return no_styles
    a = table.a[known]
    b = table.b[known]
    gaps = gaps[known]
    weight = table.fair_weights()[known]
    spread = np.maximum(np.sqrt(np.average(gaps**2, axis=0, weights=weight)), LEAST_STYLE_SPREAD)
    if table.usual_style_gap is not None:  # A dealer seeks out answers whose styles are far from usual.
        noted = table.usual_style_gap[known]
        gaps = np.where(np.isnan(noted), gaps, noted)
    totals = [np.bincount(a, feature, size) - np.bincount(b, feature, size) for feature in gaps.T * weight]
    games = win_matrix(a, b, np.ones(len(a)), size, weight)
    ridge = laplacian(games + games.T) + 0.1 * np.eye(size)
    usual = np.linalg.solve(ridge, np.column_stack(totals))
    return spread, usual / spread
