"""Own tasks and history."""

from studies.models import Answer, Prompt, Reply, Status
from tests.access.roles import IN_STUDY, OWNER, SECRET
from voting.ballots.casting import cast_vote
from voting.models import Ballot, Battle
from voting.voters import voter_for

TASK_ROUTES = [
    *("live_answers", "follow_up", "stop_task", "retry_task", "rematch", "share_task", "delete_task"),
    *("api:follow_up", "api:stop_task", "api:retry_task", "api:rematch", "api:share_own_task", "api:delete_own_task"),
]

ROUTES = {
    "new_task": IN_STUDY,
    "history": IN_STUDY,
    "api:start_own_task": IN_STUDY,
} | dict.fromkeys(TASK_ROUTES, OWNER)

BODIES = {"api:start_own_task": {"prompt": "Draft a note"}, "api:follow_up": {"prompt": "Shorter"}}


def furnish(scene):
    """A private task of the member's, voted on, with the secret in every text."""
    study, member = scene.study, scene.people["member"]
    topic, _ = study.topics.get_or_create(name="Letters")
    prompt = Prompt.objects.create(study=study, author=member, is_private=True, turns=[f"A {SECRET} task"], topic=topic)
    left, right = (
        Answer.objects.create(prompt=prompt, contestant=contestant, status=Status.COMPLETE, usable_turns=1)
        for contestant in study.contestants.all()[:2]
    )
    for answer in (left, right):
        texts = {"text": f"A {SECRET} answer", "reasoning": f"A {SECRET} thought"}
        Reply.objects.create(answer=answer, turn=1, status=Status.COMPLETE, length=3, **texts)
    ballot = voter_for(member, study).ballots.create(prompt=prompt, left=left, right=right, kind=Ballot.Kind.OWN_TASK)
    Battle.objects.create(ballot=ballot, state=Battle.State.READY)
    cast_vote(ballot, "left", reasons=["tone"], comment=f"A {SECRET} comment")
    for route in (*TASK_ROUTES, "ballot", "api:read_ballot"):
        scene.arguments[f"{route}/ballot_id"] = ballot.pk
