"""Fitting a reward model to pairs of a better and a worse answer."""

from collections.abc import Hashable, Sequence
from contextlib import suppress
from typing import NamedTuple

import numpy as np
import torch
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, GroupKFold

from steering.chats import Messages, Pair
from steering.folder import Folder
from steering.models import Model, load_reader
from steering.problems import SteeringError
from steering.reward import Reward, features_of
from steering.training.progress import progress, say

FEWEST_PROMPTS = 2
FOLDS = 4
LOOSENESS = (1e-4, 1e-3, 1e-2, 1e-1)  # Logistic regression's C.


class Contrast(NamedTuple):
    """The features of a better and a worse answer to one prompt."""

    prompt: Hashable
    better: torch.Tensor
    worse: torch.Tensor


def fit_reward(contrasts: Sequence[Contrast], *, model: str, whole: bool) -> tuple[Reward, float]:
    """Also gives the share of pairs that it gets right, on prompts that were left out of the fit."""
    prompts, better, worse = zip(*contrasts, strict=True)
    features = torch.stack([*better, *worse])
    spread = features.std(dim=0).clamp(min=1e-6)
    gaps = ((features[: len(better)] - features[len(better) :]) / spread).numpy()
    places = {prompt: place for place, prompt in enumerate(dict.fromkeys(prompts))}
    search = GridSearchCV(
        LogisticRegression(fit_intercept=False, max_iter=1000),
        {"C": LOOSENESS},
        scoring=["neg_log_loss", "accuracy"],
        refit="neg_log_loss",
        cv=GroupKFold(min(FOLDS, len(places))),
    )
    # Each pair goes in both ways round, since the regression needs two classes.
    outcomes = [True] * len(gaps) + [False] * len(gaps)
    search.fit(np.concatenate([gaps, -gaps]), outcomes, groups=[places[prompt] for prompt in prompts] * 2)
    weights = torch.tensor(search.best_estimator_.coef_[0], dtype=torch.float32) / spread
    weights /= (features @ weights).std().clamp(min=1e-9)
    reward = Reward(weights, -(features @ weights).mean(), model, whole)
    return reward, float(search.cv_results_["mean_test_accuracy"][search.best_index_])


def train_on_pairs(pairs: Sequence[Pair], model: str, folder: Folder) -> tuple[int, float]:
    """Returns how many pairs it learned from, and its accuracy."""
    reader = load_reader(model, whole=False)
    with folder.taken():  # First, since reading the pairs can take hours.
        examples = _contrasts_of(pairs, reader)
        reward, accuracy = fit_reward(examples, model=model, whole=False)
        reward.save(folder.pairs_reward)
    return len(examples), accuracy


def _contrasts_of(pairs: Sequence[Pair], reader: Model) -> list[Contrast]:
    known: dict[str, torch.Tensor] = {}  # Many people vote on the same answer.

    def features(conversation: Messages) -> torch.Tensor:
        *asked, answer = conversation
        if repr(conversation) not in known:
            known[repr(conversation)] = features_of(reader, asked, answer["content"])
        return known[repr(conversation)]

    examples = []
    for pair in progress("Reading pairs", iterable=pairs, unit="pair"):
        with suppress(SteeringError):
            examples.append(Contrast(pair.prompt, features(pair.chosen), features(pair.rejected)))
    if refused := len(pairs) - len(examples):
        say(f"Pairs left out, as too long for the model or refused by its chat template: {refused:,}.")
    if len({example.prompt for example in examples}) < FEWEST_PROMPTS:
        raise SteeringError(f"A reward model needs pairs on at least {FEWEST_PROMPTS} prompts.")
    return examples
