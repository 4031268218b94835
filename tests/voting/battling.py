"""Steps that the tests of own tasks share."""

import threading
from contextlib import contextmanager

from django.db import connection

from jobs.models import Job
from jobs.running import run_job
from scenes.making import run_jobs
from scenes.providers.fake import Behaviour
from scenes.services import wait_until
from studies.contestants import add_contestant
from studies.files.staging import READ_FILE
from studies.models import Call, Endpoint

BROKEN = Behaviour(response=(400, '{"error": {"message": "Zebulon is down"}}', {}))
HTMX = {"HX-Request": "true"}


def start(api, prompt="my note", **body):
    """The path of the new ballot."""
    reply = api.post("/studies/demo/tasks", prompt=prompt, **body)
    assert reply.status_code == 200, reply.text
    return f"/ballots/{reply.json()['id']}"


def answered(api, prompt="my note"):
    ballot = start(api, prompt)
    run_jobs()
    return ballot


def add_model(study, provider, name, behaviour=None):
    provider.models[name] = behaviour or Behaviour("Another draft.")
    return add_contestant(study, name, endpoint=Endpoint.objects.get(), model_id=name)


def prove_models(study):
    """As if each had given a complete answer before, which lets its text be shown live."""
    for contestant in study.contestants.all():
        Call.objects.create(study=study, contestant=contestant, purpose="own_task", status="complete")


@contextmanager
def while_answering(provider, models, text):
    """The waiting jobs run beside the block. Both models have been called, and answer only once it ends."""
    may_answer = threading.Event()

    def answer(messages):
        may_answer.wait()
        return text

    provider.models.update(dict.fromkeys(models, Behaviour(answer)))
    with worker():
        try:
            wait_until(lambda: all(map(provider.requests_for, models)), what="both calls")
            yield
        finally:
            may_answer.set()


@contextmanager
def worker():
    """Runs the waiting jobs beside the test."""

    def work():
        try:
            run_jobs()
        finally:
            connection.close()

    thread = threading.Thread(target=work)
    thread.start()
    yield thread
    thread.join(30)
    assert not thread.is_alive()


@contextmanager
def reading_worker():
    """Reads each file that is uploaded meanwhile, and does no other job."""
    is_over = threading.Event()

    def work():
        try:
            while not is_over.wait(0.02):
                for job in Job.objects.filter(kind=READ_FILE.name, state=Job.State.QUEUED):
                    run_job(job.pk)
        finally:
            connection.close()

    thread = threading.Thread(target=work)
    thread.start()
    try:
        yield
    finally:
        is_over.set()
        thread.join()
