"""The example study: fictional models, and simulated colleagues who have voted according to their tastes."""

import math
import random
from collections.abc import Iterator

from django.db import transaction

from accounts.models import Person
from exchange.importing.storing.bundles import store_bundle
from exchange.readers.records import AnswerRow, Bundle, PromptRow, VoteRow, Winner
from palate.example.texts import Example, ExampleModel, load_example
from studies.lifecycle import add_study, free_slug
from studies.models import Study
from voting.models import Voter

# Each colleague's liking, in logits, for the terse, the structured, the conversational and the thorough model.
TASTES = [
    (2.2, 0.6, -0.6, -1.6),
    (1.8, 0.8, -0.2, -1.2),
    (2.0, 0.2, 0.0, -1.5),
    (-0.6, 2.0, -0.4, 0.4),
    (0.2, 2.2, -0.8, 0.0),
    (-0.2, 1.8, 0.2, 0.2),
    (-0.8, 1.9, 0.0, 0.6),
    (-1.0, 0.2, 2.0, -0.4),
    (-1.8, 0.8, -0.2, 2.0),
]
VOTES_EACH = 40
TIE_RATE = 0.08
CHARACTERS_A_TOKEN = 4


@transaction.atomic
def create_example_study(*, by: Person | None = None) -> Study:
    if study := Study.objects.filter(is_example=True).first():
        return study
    study = Study(
        slug=free_slug("example"),
        name="Example: which model for everyday work?",
        description="The four models and their prices are fictional, and the colleagues who have voted are simulated.",
        is_example=True,
    )
    add_study(study, by=by)
    example = load_example()
    prompts = [PromptRow(prompt.id, prompt.turns, topic=prompt.topic) for prompt in example.prompts]
    answers = []
    for model in example.models:
        replies = example.answers[model.name]
        answers += [_answer(prompt, model, replies[prompt.prompt_id]) for prompt in prompts]
    bundle = Bundle(prompts=prompts, answers=answers, votes=list(_simulated_votes(example, prompts)))
    store_bundle(study, bundle, name="Simulated example", by=by, voter_kind=Voter.Kind.SIMULATED)
    return study


def _answer(prompt: PromptRow, model: ExampleModel, replies: tuple[str, ...]) -> AnswerRow:
    """With a simulated time and cost, so that the decision has something to weigh against quality."""
    tokens = sum(map(len, replies)) / CHARACTERS_A_TOKEN
    latency_ms = round(1000 * tokens / model.tokens_a_second)
    cost = tokens * model.dollars_a_million_tokens / 1e6
    return AnswerRow(prompt, model.name, replies, where="the example", latency_ms=latency_ms, cost=cost)


def _simulated_votes(example: Example, prompts: list[PromptRow]) -> Iterator[VoteRow]:
    chance = random.Random(0)
    names = [model.name for model in example.models]
    for colleague, taste in enumerate(TASTES, start=1):
        for number in range(VOTES_EACH):
            prompt = chance.choice(prompts)
            a, b = chance.sample(range(len(names)), 2)
            chance_of_a = 1 / (1 + math.exp(taste[b] - taste[a]))
            winner = Winner.MODEL_A if chance.random() < chance_of_a else Winner.MODEL_B
            yield VoteRow(
                names[a],
                names[b],
                Winner.TIE if chance.random() < TIE_RATE else winner,
                key=f"simulated-{colleague}-{number}",
                where="the example",
                voter=f"Simulated colleague {colleague}",
                prompt=prompt,
                turn=len(prompt.turns),
            )
