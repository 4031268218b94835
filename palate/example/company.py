"""The example's simulated company: its groups, and how each of its people tends to vote."""

import math
import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from exchange.readers.records import PromptRow, VoteRow, Winner

# A liking, in logits, for the terse, the structured, the conversational and the thorough model.
Taste = tuple[float, ...]

VOTES_EACH = 25
TIE_RATE = 0.08
PERSONAL_SPREAD = 0.25


@dataclass(frozen=True)
class Department:
    name: str  # Groups belong to the whole installation, so it must not be taken for a real one.
    people: int
    voters: int
    taste: Taste


@dataclass(frozen=True)
class Colleague:
    name: str
    group: str
    taste: Taste | None  # None if they have not voted.


DEPARTMENTS = (
    Department("Engineering (simulated)", 26, 8, (1.3, 0.5, -0.6, -0.5)),
    Department("Finance (simulated)", 11, 5, (-0.1, 1.3, -0.5, 0.2)),
    Department("Legal (simulated)", 4, 2, (-0.8, 0.8, -0.2, 1.0)),
    Department("Sales (simulated)", 16, 6, (0.0, 0.4, 1.2, -0.7)),
    Department("Support (simulated)", 22, 7, (-0.3, 0.4, 1.3, -0.4)),
)
EXCEPTION = (-1.5, 3.0, -1.0, 0.0)  # The taste of the very first colleague, who is unlike their group.


def list_colleagues(chance: random.Random) -> list[Colleague]:
    colleagues: list[Colleague] = []
    for department in DEPARTMENTS:
        for place in range(department.people):
            own = tuple(chance.gauss(liking, PERSONAL_SPREAD) for liking in department.taste)
            taste = own if colleagues else EXCEPTION
            name = f"Simulated colleague {len(colleagues) + 1}"
            colleagues.append(Colleague(name, department.name, taste if place < department.voters else None))
    return colleagues


def cast_votes(
    colleague: Colleague, models: Sequence[str], prompts: Sequence[PromptRow], chance: random.Random
) -> Iterator[VoteRow]:
    taste = colleague.taste
    if not taste:
        return
    for number in range(VOTES_EACH):
        prompt = chance.choice(prompts)
        a, b = chance.sample(range(len(models)), 2)
        chance_of_a = 1 / (1 + math.exp(taste[b] - taste[a]))
        winner = Winner.MODEL_A if chance.random() < chance_of_a else Winner.MODEL_B
        yield VoteRow(
            models[a],
            models[b],
            Winner.TIE if chance.random() < TIE_RATE else winner,
            key=f"{colleague.name}, vote {number}",
            where="the example",
            voter=colleague.name,
            prompt=prompt,
            turn=len(prompt.turns),
        )
