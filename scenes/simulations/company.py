"""A simulated company whose true tastes are known, and whose people read real answers."""

from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from scipy.special import expit

from rankings.stats.scale import POINTS_PER_LOGIT
from rankings.stats.table import Floats, Ints
from scenes.real_answers import read_koala

PEOPLE = 30
GROUPS = 3
NON_VOTERS = 300  # Never in the study: they only make the figure for predictions steady.
PROMPTS = 100
# Standard deviations in log odds. The taste for length is for a typical gap in log words.
TEAM_SPREAD = 0.5
LENGTH_TASTE_SPREAD = 0.45
LUCK_SPREAD = 0.75


@dataclass(frozen=True)
class World:
    group_spread: float = 0.4
    personal_spread: float = 0.2
    long_task_spread: float = 0.0  # Of what each model gains or loses on the longer half of the prompts.


@dataclass(frozen=True)
class Texts:
    prompts: list[str]
    models: list[str]
    answers: list[list[str]]  # By prompt, then model.

    @classmethod
    def of_koala(cls, folder: Path) -> "Texts":
        """The first prompts that every model answered."""
        by_prompt = defaultdict(dict)
        for answer in read_koala(folder):
            if answer.text.strip():
                by_prompt[answer.prompt][answer.model] = answer.text
        models = sorted(set().union(*by_prompt.values()))
        prompts = [prompt for prompt, answers in by_prompt.items() if len(answers) == len(models)][:PROMPTS]
        return cls(prompts, models, [[by_prompt[prompt][model] for model in models] for prompt in prompts])


class Company:
    """The first PEOPLE vote. The same seed gives the same people in every world, but for what the world changes."""

    def __init__(self, seed: int, texts: Texts, world: World) -> None:
        self.random = np.random.default_rng(seed)
        self.texts = texts
        self.prompt_words = np.array([len(prompt.split()) for prompt in texts.prompts])
        self.answer_words = np.array([[len(text.split()) for text in answers] for answers in texts.answers])
        everyone = PEOPLE + NON_VOTERS
        models = len(texts.models)
        self.group = np.arange(everyone) % GROUPS

        draw = self.random.standard_normal
        of_team = TEAM_SPREAD * draw(models)
        of_groups = world.group_spread * draw((GROUPS, models))
        self.taste = of_team + of_groups[self.group] + world.personal_spread * draw((everyone, models))
        self.length_taste = LENGTH_TASTE_SPREAD * draw(everyone)
        log_words = np.log(self.answer_words)
        typical_gap = np.sqrt(2 * log_words.var(axis=1, ddof=1).mean())
        self.length = log_words / typical_gap
        task_words = self.prompt_words + 2 * self.answer_words.mean(axis=1)
        on_long_tasks = np.outer(task_words > np.median(task_words), world.long_task_spread * draw(models))
        self.quality = on_long_tasks + LUCK_SPREAD * draw(log_words.shape)

        logits = self.taste + np.outer(self.length_taste, self.length.mean(axis=0)) + on_long_tasks.mean(axis=0)
        self.truth = POINTS_PER_LOGIT * (logits - logits.mean(axis=1, keepdims=True))  # (everyone, models)

    def prefers_left(self, person: Ints, prompt: Ints, left: Ints, right: Ints) -> np.ndarray:
        def appeal(model: Ints) -> Floats:
            for_length = self.length_taste[person] * self.length[prompt, model]
            return self.taste[person, model] + for_length + self.quality[prompt, model]

        return self.random.random(np.shape(person)) < expit(appeal(left) - appeal(right))

    def words(self, prompt: Ints, left: Ints, right: Ints) -> Ints:
        return self.prompt_words[prompt] + self.answer_words[prompt, left] + self.answer_words[prompt, right]

    def points_lost(self, people: Ints, picks: Ints) -> Floats:
        return self.truth[people].max(axis=1) - self.truth[people, picks]
