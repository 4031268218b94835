"""What one vote on a ballot would teach about a person's best model, knowing each answer's luck, style and score."""

import numpy as np

from rankings.stats.design import FIRST_STYLE, SIDE
from rankings.stats.pairing import vote_information
from rankings.stats.pooling import PooledFit
from rankings.stats.posterior import Belief
from rankings.stats.prediction import Circumstances, circumstances
from rankings.stats.table import Floats, Ints, VoteTable

# A huge gap in length is rarely about length alone. Each squared typical gap adds this variance to a vote.
LENGTH_GAP_DOUBT = 0.5


class BallotValuer:
    """Values ballots as `rankings.stats.pairing` values pairs. `dealt` has the models that may be someone's best."""

    def __init__(self, fit: PooledFit, ballots: VoteTable, dealt: Ints) -> None:
        known = circumstances(fit, ballots)
        design = _design(fit, known)
        # All share the error that the luck of the answers leaves. Only a vote on little-seen answers lessens it.
        fresh = design - _taken_by_luck(fit, known)
        through_luck = fit.posterior.luck @ fresh
        length_gap = known.covariates[:, FIRST_STYLE] if fit.has_style else 0
        doubt = known.variance + (through_luck * fresh).sum(axis=0) + LENGTH_GAP_DOUBT * length_gap**2

        self.design = design.astype(np.float32)
        self.through_luck = through_luck.astype(np.float32)
        self.offset = known.mean.astype(np.float32)
        self.doubt = doubt.astype(np.float32)
        self.luck = fit.posterior.luck
        self.readout = fit.readout(False)[dealt].astype(np.float32)
        self.dispersion = fit.fitting.dispersion

    def value(self, terms: Belief, chance: Floats) -> Floats:
        """How far one vote on each ballot would move this person's likely best models apart."""
        leaning = (terms.covariance - self.luck).astype(np.float32) @ self.design
        doubt = np.einsum("ij,ij->j", leaning, self.design) + self.doubt
        leaning += self.through_luck
        logit = terms.mean.astype(np.float32) @ self.design + self.offset
        weight = (chance + 1e-4).astype(np.float32)
        relative = self.readout - weight @ self.readout / weight.sum()
        moved = weight @ (relative @ leaning) ** 2
        return moved / (doubt + 1 / vote_information(logit, self.dispersion))


def _design(fit: PooledFit, known: Circumstances) -> Floats:
    """(shared columns, ballots): from a person's terms to each ballot's logit."""
    models = len(fit.table.models)
    ballots = np.arange(len(known.a))
    design = np.zeros((len(fit.fitting.shared), len(ballots)))
    design[known.a, ballots] = 1
    design[known.b, ballots] = -1
    design[models:-1] = known.covariates.T
    design[models + SIDE] = 0  # Sides are drawn afterwards.
    return design


def _taken_by_luck(fit: PooledFit, known: Circumstances) -> Floats | float:
    """The part of the design that the two answers' own terms would explain away."""
    answers = fit.fitting.eliminations.get("answers")
    if not answers:
        return 0.0
    left = answers.follows(answers.family.find(known.prompt, known.a))
    right = answers.follows(answers.family.find(known.prompt, known.b))
    return (left - right).T
