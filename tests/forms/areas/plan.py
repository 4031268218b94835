"""The plan."""

from jobs.registry import Queue
from scenes.making import run_jobs
from tests.forms.sendings import Send, sends

ONLY_READ = {"plan", "export_seats"}


@sends("adopt_plan", "api:adopt_plan")
def adopt(scene):
    run_jobs(queues=[Queue.RANKINGS])
    return Send()


@sends("plan_terms", "api:plan_terms")
def give_terms(scene):
    return Send({"currency": "EUR", "rate": 0.9, "budget": 500})
