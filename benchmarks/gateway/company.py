"""Add to an installation a company that has used the gateway for a month."""

import json
from datetime import timedelta
from pathlib import Path

from django.db import connection, transaction
from django.utils import timezone

from accounts.groups import find_or_create_group
from accounts.models import ApiToken, Person
from accounts.people import add_person
from accounts.tokens import issue_token
from benchmarks.gateway.client import STUDY
from gateway.models import Limits
from plans.models import DailyUse
from scenes.plans import adopt
from studies.live.endpoints import add_live_model
from studies.models import Contestant, Study
from voting.voters import voter_for

PEOPLE = 500
GROUPS = 20
MODELS = 10
EXCEPTION_EVERY = 10  # One person in so many has a model and limits of their own.
DAYS = 30


def fill(provider_url: str, out: str) -> None:
    """Writes each person's gateway token to the JSON file `out`. Those who vote in the crowd are among them."""
    with transaction.atomic():
        study = Study.objects.create(slug=STUDY, name="Simulated company")
        models = [_add_model(study, number, provider_url) for number in range(MODELS)]
        groups = [find_or_create_group(f"Simulated group {number}") for number in range(GROUPS)]
        people = [add_person(email=f"simulated-{number}@example.org")[0] for number in range(PEOPLE)]
        for number, person in enumerate(people):
            person.group = groups[number % GROUPS]
            person.save(update_fields=["group"])
            voter_for(person, study)
        exceptions = people[::EXCEPTION_EVERY]
        adopt(
            study,
            models[0],
            by=add_person(email="simulated-admin@example.org", role="admin")[0],
            groups={group: models[number % MODELS] for number, group in enumerate(groups)},
            people=dict.fromkeys(exceptions, models[-1]),
        )
        Limits.objects.bulk_create(Limits(person=person, monthly_dollars=200) for person in exceptions)
        for number, person in enumerate(people):
            _add_use(person, models[number % MODELS])
        tokens = [issue_token(person, name="Chat", scope=ApiToken.Scope.GATEWAY) for person in people]
    if connection.vendor == "postgresql":
        with connection.cursor() as cursor:
            cursor.execute("ANALYZE")  # As autovacuum would.
    Path(out).write_text(json.dumps(tokens))


def _add_model(study: Study, number: int, provider_url: str) -> Contestant:
    name = f"Simulated model {number}"
    return add_live_model(study, name, base_url=provider_url, model_id="paced", input_price=1, output_price=4)


def _add_use(person: Person, model: Contestant) -> None:
    today = timezone.localdate()
    use = {"requests": 20, "input_tokens": 40_000, "output_tokens": 8000, "cost": 0.072}
    DailyUse.objects.bulk_create(
        DailyUse(study_id=model.study_id, person=person, model=model, day=today - timedelta(days=age), **use)
        for age in range(DAYS)
    )
