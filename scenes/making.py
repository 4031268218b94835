"""Short ways to set a scene in the test database."""

from django.test import Client

from accounts.people import add_person
from accounts.tokens import issue_token
from exchange.importing.storing.bundles import store_bundle
from exchange.readers.records import AnswerRow, Bundle, PromptRow
from jobs.models import Job
from jobs.registry import Queue, sweeps
from jobs.running import run_job
from studies.contestants import add_contestant
from studies.models import Endpoint, Study
from voting.ballots.casting import cast_vote, get_ballot
from voting.ballots.dealing import deal_ballot
from voting.voters import voter_for

# Distinctive, so that a test can search a page for them. Each writes at greater length than the one before.
MODELS = ("Zebulon-9000", "Quixotic-XL", "Marzipan-7b")


def make_person(name, role="member", **fields):
    return add_person(email=f"{name}@example.org", role=role, **fields)[0]


def make_study(slug="demo", *, prompts=4, models=MODELS, **fields):
    study = Study.objects.create(slug=slug, name="Which model?", **fields)
    add_answers(study, range(prompts), models)
    return study


def add_answers(study, prompt_numbers, models, *, shortest_first=()):
    """No two models write the same. By default, one that joined the study later writes more."""
    known = study.contestants.order_by("pk").values_list("name", flat=True)
    in_order = list(dict.fromkeys([*shortest_first, *known, *models]))
    texts = {model: " More." * 9 * in_order.index(model) for model in models}
    answers = [
        AnswerRow(PromptRow(turns=(f"Question {number}?",)), model, (f"Answer {number}.{texts[model]}",), "")
        for number in prompt_numbers
        for model in models
    ]
    store_bundle(study, Bundle(answers=answers), name="answers")
    study.refresh_from_db()


def add_live_models(study, provider):
    """A contestant for each model of a fake provider, under the same name."""
    endpoint = Endpoint.objects.create(name="Test server", base_url=provider.base_url)
    return [add_contestant(study, name, endpoint=endpoint, model_id=name) for name in provider.models]


def next_ballot(person, study):
    study.refresh_from_db()
    ballot = deal_ballot(voter_for(person, study))
    return ballot and get_ballot(person, ballot.pk)


def vote_for(person, study, favourites, *, times):
    """Vote `times` times, always for the model that comes first in `favourites`."""
    for _ in range(times):
        ballot = next_ballot(person, study)
        left, right = (favourites.index(side.contestant.name) for side in (ballot.left, ballot.right))
        cast_vote(ballot, "left" if left < right else "right")


def run_jobs(*, queues=tuple(Queue)):
    """Do here what the sweeper and a worker would, until nothing waits. A job that fails, fails the test."""
    for sweep in sweeps:
        sweep.action()
    while job := Job.objects.filter(state=Job.State.QUEUED, queue__in=queues).order_by("pk").first():
        run_job(job.pk)
        job.refresh_from_db()
        assert job.state != Job.State.QUEUED, "a running job with the same key blocks this one"
        assert "unexpected" not in job.message, job.message


def signed_in(person):
    client = Client()
    client.force_login(person)
    return client


class Api:
    """The API as one person's script sees it."""

    def __init__(self, person):
        self.client = Client(headers={"Authorization": f"Bearer {issue_token(person, name='test')}"})

    def get(self, path, **query):
        return self.client.get(f"/api/v1{path}", query)

    def post(self, path, **body):
        return self.client.post(f"/api/v1{path}", body, content_type="application/json")

    def patch(self, path, **body):
        return self.client.patch(f"/api/v1{path}", body, content_type="application/json")
