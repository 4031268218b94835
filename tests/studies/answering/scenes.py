from jobs.registry import Queue
from scenes.making import run_jobs
from studies.answering.runs import start_run
from studies.live.endpoints import add_live_model
from studies.models import Answer, Study


def prompt_set(count, slug="set", **fields):
    study = Study.objects.create(slug=slug, name="Which model?", **fields)
    for number in range(count):
        study.prompts.create(turns=[f"Question {number}?"])
    return study


def serve(study, provider, name="fake", *, concurrency=4, **fields):
    fields = {"base_url": provider.base_url, "model_id": name, "key": provider.api_key, **fields}
    contestant = add_live_model(study, name, **fields)
    contestant.endpoint.concurrency = concurrency
    contestant.endpoint.save()
    return contestant


def generate(study, **choices):
    job = start_run(study, **choices)
    run_jobs(queues=[Queue.BULK])
    job.refresh_from_db()
    return job


def statuses(contestant):
    return list(Answer.objects.filter(contestant=contestant).order_by("prompt").values_list("status", flat=True))
