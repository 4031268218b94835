"""A judge's verdicts as a score for each answer. The pooled model learns from people's votes what a score is worth."""

from collections.abc import Hashable, Sequence
from dataclasses import replace

import numpy as np
from scipy.optimize import minimize
from scipy.sparse import csr_array, hstack
from scipy.special import expit

from rankings.stats.table import Floats, Ints, JudgeScores, VoteTable

SCORE_VARIANCE = 4.0  # Judges are more decided than people.


def with_head_start(table: VoteTable, verdicts: VoteTable) -> VoteTable:
    """People's votes, with the scores that follow from a judge's verdicts. Models and prompts are matched by name."""
    return replace(table, head_start=score_answers(verdicts))


def score_answers(verdicts: VoteTable) -> JudgeScores | None:
    """Bradley-Terry with a term for each model and each answer, and one for the judge's lean to the left."""
    if not len(verdicts):
        return None
    size = len(verdicts.models)
    rows = np.arange(len(verdicts))
    on_prompt = np.flatnonzero(verdicts.prompt >= 0)
    sides = np.array([verdicts.a, verdicts.b])
    answers, answer_sides = np.unique((verdicts.prompt * size + sides)[:, on_prompt], return_inverse=True)
    by_model = _left_minus_right(rows, sides, (len(rows), size))
    by_answer = _left_minus_right(on_prompt, answer_sides, (len(rows), len(answers)))
    lean = csr_array(np.ones((len(rows), 1)))
    terms = _fit(hstack([by_model, by_answer, lean], format="csr"), verdicts.score).tolist()

    judged = np.flatnonzero(verdicts.votes_by_model()).tolist()
    model_scores = {verdicts.models[model]: terms[model] for model in judged}
    unusual = {}
    for answer, score in zip(answers.tolist(), terms[size:-1], strict=True):
        prompt, model = divmod(answer, size)
        unusual[verdicts.prompts[prompt], verdicts.models[model]] = score
    return JudgeScores(model_scores, unusual)


def usual_scores(scores: JudgeScores, models: Sequence[str]) -> Floats:
    """A model that the judge has not seen counts as average."""
    return np.array([scores.models.get(model, 0.0) for model in models])


def answer_scores(scores: JudgeScores, prompts: Sequence[Hashable], models: Sequence[str]) -> Floats:
    """One for each prompt and model, taken in step. An answer without a verdict gets its model's usual score."""
    unusual = [scores.answers.get(answer, 0.0) for answer in zip(prompts, models, strict=True)]
    return usual_scores(scores, models) + unusual


def score_gaps(scores: JudgeScores, votes: VoteTable) -> Floats:
    """Left minus right."""
    size = len(votes.models)
    keys = (votes.prompt + 1) * size + np.array([votes.a, votes.b])
    answers, at = np.unique(keys, return_inverse=True)
    prompt, model = np.divmod(answers, max(size, 1))
    prompt_names = (None, *votes.prompts)
    found = answer_scores(scores, [prompt_names[each] for each in prompt], [votes.models[each] for each in model])
    left, right = found[at].reshape(keys.shape)
    return left - right


def _left_minus_right(rows: Ints, sides: Ints, shape: tuple[int, int]) -> csr_array:
    signs = np.repeat([1.0, -1.0], len(rows))
    return csr_array((signs, (np.tile(rows, 2), sides.ravel())), shape=shape)


def _fit(matrix: csr_array, score: Floats) -> Floats:
    # Scaled by each term's curvature, or a model's thousands of verdicts would slow the search for an answer's few.
    scale = 1 / np.sqrt(abs(matrix).sum(axis=0) / 8 + 1 / SCORE_VARIANCE)

    def loss_and_slope(scaled: Floats) -> tuple[float, Floats]:
        terms = scale * scaled
        logits = matrix @ terms
        loss = np.logaddexp(0, logits).sum() - logits @ score + terms @ terms / (2 * SCORE_VARIANCE)
        slope = matrix.T @ (expit(logits) - score) + terms / SCORE_VARIANCE
        return loss, scale * slope

    found = minimize(loss_and_slope, np.zeros(len(scale)), jac=True, method="L-BFGS-B", options={"ftol": 1e-12})
    return scale * found.x
