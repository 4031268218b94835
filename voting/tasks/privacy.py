"""Deleting a person's task, and sharing it with the study."""

from django.db import transaction

from accounts import audit
from accounts.models import Person
from jobs.queueing import latest_job
from studies.models import Answer, Prompt
from studies.revisions import mark_changed, update_dealable_prompts
from voting.ballots.casting import Conflict
from voting.jobs import ANSWER_TASK, end_battle
from voting.models import Ballot, Battle
from voting.tasks.battles import drop_unvoted_turns, locked
from voting.tasks.erasure import erase_texts


@transaction.atomic
def erase_task(prompt: Prompt, *, by: Person | None = None) -> None:
    """Safe to repeat."""
    if erase_texts(prompt.study_id, [prompt.pk]):
        audit.record("task deleted", by=by, detail=prompt.study.slug)


def is_unvoted_rematch(ballot: Ballot) -> bool:
    if ballot.kind != Ballot.Kind.OWN_TASK or ballot.state == Ballot.State.VOTED:
        return False
    return ballot.prompt.ballots.filter(state=Ballot.State.VOTED).exists()


@transaction.atomic
def discard_rematch(battle: Battle) -> None:
    """Remove a further comparison's answers and follow-ups, and keep all that was voted on. Safe to repeat."""
    battle = locked(battle)
    ballot = battle.ballot
    if not is_unvoted_rematch(ballot):
        raise Conflict("You have voted on that comparison meanwhile, so nothing was deleted.")
    if not ballot.prompt.is_private:
        raise Conflict("You have shared that task meanwhile, so nothing was deleted.")
    if ballot.state == Ballot.State.WITHDRAWN:
        return
    end_battle(battle, Battle.State.STOPPED)
    its_answers = [ballot.left_id, ballot.right_id]
    # The answers' rows go, so that a call that is still under way has nowhere to store its text.
    # The ballot stays for other tabs to find, and as it must name two answers, it takes a voted pair.
    voted = ballot.prompt.ballots.filter(state=Ballot.State.VOTED).earliest("dealt_at")
    Ballot.objects.filter(pk=ballot.pk).update(
        state=Ballot.State.WITHDRAWN, turns=0, left=voted.left_id, right=voted.right_id
    )
    Answer.objects.filter(pk__in=its_answers).delete()
    drop_unvoted_turns(ballot.prompt)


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
    prompt.digest = prompt.current_digest()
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
