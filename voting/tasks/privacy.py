"""Deleting a person's task, and sharing it with the study."""

from django.db import transaction
from django.utils import timezone

from accounts import audit
from accounts.models import Person
from jobs.queueing import latest_job
from studies.models import Prompt, Reply
from studies.revisions import mark_changed, update_dealable_prompts
from voting.ballots.casting import Conflict
from voting.jobs import ANSWER_TASK, end_battle
from voting.models import Ballot, Battle, TaskMessage, Voter
from voting.tasks.battles import drop_unvoted_turns, locked
from voting.voters import lock


@transaction.atomic
def erase_task(prompt: Prompt, *, by: Person | None = None) -> None:
    """Remove a task's text, answers, reasoning and comments. Its votes and style features stay. Safe to repeat."""
    assert prompt.author_id is not None
    for voter in Voter.objects.filter(study=prompt.study_id, person=prompt.author_id):
        lock(voter)
    # Private again if it was shared, which takes it out of the prompt set.
    erased = Prompt.objects.filter(pk=prompt.pk, erased_at=None).update(
        turns=[], context=[], digest="", is_private=True, is_dealable=False, erased_at=timezone.now()
    )
    battles = Battle.objects.filter(ballot__prompt=prompt)
    for battle in battles:
        end_battle(battle, Battle.State.STOPPED)
    battles.update(note="")
    prompt.ballots.filter(state=Ballot.State.OPEN).update(state=Ballot.State.WITHDRAWN)
    prompt.votes.update(comment="")
    Reply.objects.filter(answer__prompt=prompt).update(text="", reasoning="", error="")
    TaskMessage.objects.filter(ballot__prompt=prompt).update(fingerprint="")
    if erased:
        audit.record("task deleted", by=by, detail=prompt.study.slug)


@transaction.atomic
def share_task(battle: Battle) -> None:
    """Add a task that has a vote to the study's prompt set, with its answers but not its comments. Safe to repeat."""
    ballot = locked(battle).ballot
    prompt = ballot.prompt
    if not prompt.is_private:
        return
    if ballot.kind != Ballot.Kind.OWN_TASK or ballot.state != Ballot.State.VOTED:
        raise Conflict("You can share a task of your own once you have voted on it.")
    jobs = [latest_job(ANSWER_TASK, pk) for pk in prompt.ballots.values_list("pk", flat=True)]
    if any(job and job.is_active for job in jobs):
        raise Conflict("Models are still writing for this task. Share it when they have finished.")
    drop_unvoted_turns(prompt)
    prompt.digest = Prompt.digest_of(prompt.turns, prompt.context)
    if prompt.study.prompts.filter(digest=prompt.digest).exists():
        raise Conflict("The study’s prompt set already has this task.")

    for vote in prompt.votes.exclude(comment=""):
        Battle.objects.filter(pk=vote.ballot_id).update(note=vote.comment)
    prompt.votes.update(comment="")
    prompt.ballots.filter(state=Ballot.State.OPEN).update(state=Ballot.State.WITHDRAWN)
    prompt.is_private = False
    prompt.save(update_fields=["is_private", "digest"])
    audit.record("task shared", by=prompt.author, detail=prompt.study.slug)
    update_dealable_prompts(prompt.study_id, [prompt.pk])
    mark_changed(prompt.study_id)
