"""Simulated teams whose true tastes are known, for the statistics' benchmarks and tests."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.special import expit

from rankings.stats.figures import Ranking
from rankings.stats.scale import BASE_RATING, POINTS_PER_LOGIT
from rankings.stats.table import Floats, Ints, VoteTable

HOME_SHARE = 0.85  # Of a person's prompts, in their main topic.


@dataclass
class Team:
    random: np.random.Generator
    taste: Floats  # (people, models) logits, before topics.
    topic_effect: Floats  # (topics, models)
    luck: Floats  # (prompts, models)

    @classmethod
    def draw(
        cls,
        seed: int,
        *,
        people: int = 30,
        models: int = 8,
        team: float = 0.6,
        personal: float = 0.6,
        topics: int = 1,
        topic: float = 0.0,
        prompts: int = 0,
        luck: float = 0.0,
    ) -> "Team":
        """`team`, `personal`, `topic` and `luck` are standard deviations in logits."""
        random = np.random.default_rng(seed)
        taste = random.normal(0, team, models) + random.normal(0, personal, (people, models))
        return cls(random, taste, random.normal(0, topic, (topics, models)), random.normal(0, luck, (prompts, models)))

    @property
    def mix(self) -> Floats:
        """(people, topics): everyone is mostly in one topic."""
        topics = len(self.topic_effect)
        home = np.eye(topics)[np.arange(len(self.taste)) % topics]
        return home * HOME_SHARE + (1 - home) * (1 - HOME_SHARE) / (topics - 1) if topics > 1 else home

    @property
    def truth(self) -> Floats:
        """(people, models) ratings."""
        return ratings(self.taste + self.mix @ self.topic_effect)

    def random_votes(self, each: int) -> VoteTable:
        people, models = self.taste.shape
        voter = np.tile(np.arange(people), each)
        a = self.random.integers(models, size=len(voter))
        return self.vote(voter, a, (a + self.random.integers(1, models, len(voter))) % models)

    def vote(self, voter: Ints, a: Ints, b: Ints) -> VoteTable:
        topic, prompt = self.draw_topics(voter), np.full(len(voter), -1)
        logit = self.taste[voter, a] - self.taste[voter, b] + self.topic_effect[topic, a] - self.topic_effect[topic, b]
        if len(self.luck):
            prompt = self.random.integers(len(self.luck), size=len(voter))
            logit += self.luck[prompt, a] - self.luck[prompt, b]
        return VoteTable(
            models=_names("model", self.taste.shape[1]),
            voters=_names("person", len(self.taste)),
            prompts=_names("prompt", len(self.luck)),
            topics=_names("topic", len(self.topic_effect)),
            voter=voter,
            a=a,
            b=b,
            score=(self.random.random(len(voter)) < expit(logit)).astype(float),
            both_bad=np.zeros(len(voter), bool),
            prompt=prompt,
            topic=topic,
        )

    def draw_topics(self, voter: Ints) -> Ints:
        return (self.random.random((len(voter), 1)) > self.mix.cumsum(axis=1)[voter, :-1]).sum(axis=1)


def joined(first: VoteTable, second: VoteTable) -> VoteTable:
    columns = ("voter", "a", "b", "score", "both_bad", "prompt", "topic")
    return replace(first, **{name: np.concatenate([getattr(first, name), getattr(second, name)]) for name in columns})


def ratings(logits: Floats) -> Floats:
    return BASE_RATING + POINTS_PER_LOGIT * (logits - logits.mean(axis=-1, keepdims=True))


def by_model(ranking: Ranking, field: str = "rating") -> Floats:
    """One field of a ranking, in the order of the truth's columns."""
    return np.array([getattr(entry, field) for entry in sorted(ranking, key=lambda entry: entry.model)])


def _names(kind: str, count: int) -> tuple[str, ...]:
    return tuple(f"{kind} {number:05}" for number in range(count))
