"""The example study: fictional models, and simulated colleagues who have voted according to their tastes."""

import random
from typing import Any

from django.db import transaction
from django.db.models.signals import post_delete
from django.dispatch import receiver

from accounts.groups import find_or_create_group
from accounts.models import Group, Person
from exchange.importing.storing.bundles import store_bundle
from exchange.readers.records import AnswerRow, Bundle, PromptRow
from palate.example.company import DEPARTMENTS, Colleague, cast_votes, list_colleagues
from palate.example.texts import Example, ExampleModel, load_example
from plans.models import Terms
from studies.lifecycle import add_study, free_slug
from studies.models import Study
from voting.models import Voter

TERMS = {"monthly_messages": 400, "input_tokens": 3000, "output_tokens": 600, "budget": 2000}
TODAYS_MODEL = "Torvane"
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
    chance = random.Random(0)
    colleagues = list_colleagues(chance)
    names = [model.name for model in example.models]
    votes = [vote for colleague in colleagues for vote in cast_votes(colleague, names, prompts, chance)]
    group_of = {colleague.name: colleague.group for colleague in colleagues if colleague.taste}
    bundle = Bundle(prompts=prompts, answers=answers, votes=votes, group_of=group_of)
    store_bundle(study, bundle, name="Simulated example", by=by, voter_kind=Voter.Kind.SIMULATED)
    _add_non_voters(study, colleagues)
    _add_prices(study, example)
    return study


@receiver(post_delete, sender=Study)
def remove_simulated_groups(instance: Study, **_: Any) -> None:
    """Those that an admin has put to use stay."""
    if instance.is_example:
        groups = Group.objects.filter(name__in=[department.name for department in DEPARTMENTS])
        with_voters = Voter.objects.exclude(group=None).exclude(study=instance.pk).values("group")
        groups.filter(people=None, managers=None, studies=None).exclude(pk__in=with_voters).delete()


def _answer(prompt: PromptRow, model: ExampleModel, replies: tuple[str, ...]) -> AnswerRow:
    """With a simulated time and cost, so that the trade-offs have something to weigh against quality."""
    tokens = sum(map(len, replies)) / CHARACTERS_A_TOKEN
    latency_ms = round(1000 * tokens / model.tokens_a_second)
    cost = tokens * model.dollars_a_million_tokens / 1e6
    return AnswerRow(prompt, model.name, replies, where="the example", latency_ms=latency_ms, cost=cost)


def _add_non_voters(study: Study, colleagues: list[Colleague]) -> None:
    groups = {department.name: find_or_create_group(department.name) for department in DEPARTMENTS}
    Voter.objects.bulk_create(
        Voter(study=study, kind=Voter.Kind.SIMULATED, name=colleague.name, group=groups[colleague.group])
        for colleague in colleagues
        if not colleague.taste
    )


def _add_prices(study: Study, example: Example) -> None:
    for model in example.models:
        by_the_token = model.dollars_a_million_tokens
        prices = {"seat_price": model.dollars_a_seat, "input_price": by_the_token, "output_price": by_the_token}
        study.contestants.filter(name=model.name).update(**prices)
    Terms.objects.create(study=study, todays_model=study.contestants.get(name=TODAYS_MODEL), **TERMS)
