import json

from jobs.registry import Queue
from judges.editing import add_judge
from judges.judging.planning import Scope
from judges.judging.runs import start_run
from scenes.making import run_jobs
from scenes.providers.fake import Behaviour
from studies.models import Endpoint


def by_length(messages):
    """Picks the longer answer, or the shorter when asked about brevity."""
    shown = json.loads(messages[-1]["content"])
    shown = shown.get("turns", [shown])[-1]
    a = len(shown["answer_A"])
    b = len(shown["answer_B"])
    return json.dumps({"verdict": "tie" if a == b else "AB"[(a < b) != ("Be concise" in messages[0]["content"])]})


def judge_at(study, provider, behaviour=None, *, name="referee", kind="language", concurrency=2, **fields):
    provider.models[name] = behaviour or Behaviour(by_length)
    endpoint = Endpoint.objects.create(name=name, base_url=provider.base_url, concurrency=concurrency)
    return add_judge(study, name, kind, by=None, endpoint=endpoint, **{"model_id": name, **fields})


def run(judge, *, retry=False, **scope):
    job = start_run(judge, Scope(**scope), retry=retry)
    run_jobs(queues=[Queue.BULK])
    job.refresh_from_db()
    return job


def winners(judge, **filters):
    votes = judge.voter.votes.filter(**filters)
    return sorted("tie" if vote.choice == "tie" else getattr(vote, vote.choice).name for vote in votes)
