"""What a person can do with a battle on their own task: start it, follow up, stop, retry, and ask two more models."""

from collections.abc import Collection
from uuid import UUID

from django.db import transaction
from django.db.models import Max
from django.http import Http404
from django.utils import timezone

from accounts.models import Person
from jobs.queueing import enqueue
from studies.access import require_part
from studies.answers import summarise
from studies.files.attaching import copy_files, drop_files, set_files
from studies.models import Answer, Contestant, Prompt, Study
from voting.ballots.casting import Conflict
from voting.ballots.pairing import Pair, PairChooser, shuffled
from voting.jobs import ANSWER_TASK, end_battle
from voting.models import Ballot, Battle, Voter
from voting.tasks.allowance import charge
from voting.tasks.familiar import note_familiar, prefer_unfamiliar
from voting.tasks.messages import Asking, clean_message, fingerprint_of
from voting.tasks.pictures import obstacle_to_pictures
from voting.tasks.resting import prefer_working
from voting.voters import lock

MAX_TURNS = 20
TOO_FEW_LIVE_MODELS = "Own tasks need two live models in the study. An admin can add them."

_BATTLES = Battle.objects.select_related("ballot__prompt", "ballot__voter__study", "ballot__voter__person")


def get_battle(person: Person, ballot_id: UUID) -> Battle:
    battle = _BATTLES.filter(pk=ballot_id, ballot__voter__person=person).first()
    if not battle:
        raise Http404("There is no such task.")
    require_part(person, battle.ballot.voter.study)
    if battle.is_overdue:  # The sweeper may be down too.
        end_battle(battle, Battle.State.FAILED)
        return _BATTLES.get(pk=battle.pk)
    return battle


def locked(battle: Battle) -> Battle:
    """The battle as it stands once its voter's other requests have to wait."""
    lock(battle.ballot.voter)
    _keep_from_erasure(battle.ballot.prompt)
    return _BATTLES.get(pk=battle.pk)


def _keep_from_erasure(prompt: Prompt) -> None:
    """Until the transaction ends. The voter's lock is not enough, as a copy is erased by the original's author."""
    standing = Prompt.objects.select_for_update(no_key=True).filter(pk=prompt.pk, erased_at=None)
    if not standing.values_list("pk").first():
        raise Conflict("This task has been deleted.")


@transaction.atomic
def start_task(
    voter: Voter,
    task: str | Asking | Prompt,
    *,
    key: str = "",
    trial: tuple[Contestant, Contestant] | None = None,
    familiar: Collection[int] = (),
) -> Ballot:
    """Have two hidden models answer `task`: a message, or a private copy of a prompt.

    The same `key` with the same message returns the first ballot. `trial` fixes the two; its vote is on no board.
    `familiar` holds the contestants whose answer the voter has read. They are asked only if too few others are left.
    """
    source = task if isinstance(task, Prompt) else _as_asking(task)
    fingerprint = fingerprint_of(key, source.turns if isinstance(source, Prompt) else source.contents)
    lock(voter)
    if key:
        sent_before = voter.task_messages.filter(fingerprint=fingerprint)
        if earlier := voter.ballots.filter(pk__in=sent_before.values("ballot")).first():
            return earlier
    prompt = _copy_for(voter, source) if isinstance(source, Prompt) else _new_for(voter, source)
    note_familiar(prompt, familiar)
    if trial:
        ballot = _open(voter, prompt, (trial[0].pk, trial[1].pk), Ballot.Kind.TRIAL, fingerprint)
    else:
        candidates = unseen_contestants(prompt)
        if len(candidates) < 2:
            raise Conflict(TOO_FEW_LIVE_MODELS)
        ballot = _open(voter, prompt, _choose(voter, prompt, candidates), Ballot.Kind.OWN_TASK, fingerprint)
    if isinstance(source, Prompt):
        Battle.objects.filter(ballot=ballot).update(copied_from=source)
    return ballot


def _new_for(voter: Voter, asking: Asking) -> Prompt:
    _check_pictures(asking, voter.study)
    prompt = _save_as_task(asking.as_prompt(), voter)
    set_files(prompt, 1, asking.files)
    return prompt


def _copy_for(voter: Voter, original: Prompt) -> Prompt:
    _keep_from_erasure(original)
    fields = {name: getattr(original, name) for name in ("turns", "context", "tools", "reference", "topic_id")}
    copy = _save_as_task(Prompt(**fields), voter)
    copy_files(original, copy)
    return copy


def _save_as_task(prompt: Prompt, voter: Voter) -> Prompt:
    prompt.study = voter.study
    prompt.author = voter.person
    prompt.is_private = True
    prompt.save()
    return prompt


@transaction.atomic
def follow_up(battle: Battle, message: str | Asking, *, key: str = "") -> None:
    """Send the same two models another message. It replaces one that went unanswered.

    The same `key` with the same message sends it only once.
    """
    asking = _as_asking(message)
    battle = locked(battle)
    ballot = battle.ballot
    prompt = ballot.prompt
    fingerprint = fingerprint_of(key, [str(ballot.pk), *asking.contents])
    if key and ballot.voter.task_messages.filter(fingerprint=fingerprint).exists():
        return
    if battle.is_writing:
        if asking.repeats(prompt, len(prompt.turns)):
            return
        raise Conflict("The models are still writing. Wait for their answers, or stop them.")
    _require_open(ballot)
    if ballot.turns >= MAX_TURNS:
        raise Conflict(f"A conversation can have at most {MAX_TURNS} messages. Vote, then start another.")
    if ballot.turns < voted_turns(prompt):
        raise Conflict("These two have not answered your earlier messages yet. Try those again first.")
    # Before any answer has been shown, an own task's models can still give way to others.
    is_pair_fixed = ballot.turns > 0 or ballot.kind != Ballot.Kind.OWN_TASK
    _check_pictures(asking, ballot.voter.study, prompt if is_pair_fixed else None)
    turn = ballot.turns + 1
    if len(prompt.turns) > turn or (len(prompt.turns) == turn and not asking.repeats(prompt, turn)):
        battle.is_reworded = True
    prompt.turns = [*prompt.turns[: ballot.turns], asking.text]
    prompt.save(update_fields=["turns"])
    set_files(prompt, turn, asking.files)
    drop_files(prompt, after_turn=turn)
    _ask_again(battle, fingerprint)


@transaction.atomic
def retry(battle: Battle) -> None:
    """Ask again after a failure or a stop. A reply that did arrive is kept. Safe to repeat."""
    battle = locked(battle)
    _require_open(battle.ballot)
    if battle.state in (Battle.State.FAILED, Battle.State.STOPPED):
        _ask_again(battle)


def stop(battle: Battle) -> None:
    end_battle(battle, Battle.State.STOPPED)


@transaction.atomic
def rematch(battle: Battle) -> Ballot:
    """Put the same messages to two models whose answers the voter has not seen. Safe to repeat."""
    ballot = locked(battle).ballot
    voter = ballot.voter
    prompt = ballot.prompt
    if ballot.state != Ballot.State.VOTED:
        raise Conflict("Vote on these two answers first.")
    if ballot.kind != Ballot.Kind.OWN_TASK or not prompt.is_private:
        raise Conflict("Only a private task of your own can be put to two more models.")
    if waiting := prompt.ballots.filter(state=Ballot.State.OPEN).first():
        return waiting
    drop_unvoted_turns(prompt)
    candidates = unseen_contestants(prompt)
    if len(candidates) < 2:
        raise Conflict("Fewer than two models are left that have not answered this task.")
    return _open(voter, prompt, _choose(voter, prompt, candidates), Ballot.Kind.OWN_TASK)


def unseen_contestants(prompt: Prompt) -> list[int]:
    """The live contestants that can take it, and are on none of this task's ballots."""
    seen: set[int] = set()
    for pair in prompt.ballots.values_list("left__contestant", "right__contestant"):
        seen.update(pair)
    live = Contestant.objects.filter(study=prompt.study_id).live()
    unseen = live.exclude(pk__in=seen).only("accepts_images")
    return sorted(contestant.pk for contestant in unseen if prompt.suits(contestant))


def voted_turns(prompt: Prompt) -> int:
    return prompt.votes.aggregate(most=Max("turns", default=0))["most"]


def drop_unvoted_turns(prompt: Prompt) -> None:
    prompt.turns = prompt.turns[: voted_turns(prompt)]
    prompt.save(update_fields=["turns"])
    drop_files(prompt, after_turn=len(prompt.turns))
    for answer in prompt.answers.all():
        drop_replies(answer, after=len(prompt.turns))


def drop_replies(answer: Answer, *, after: int) -> None:
    dropped, _ = answer.replies.filter(turn__gt=after).delete()
    if dropped:
        summarise(answer, list(answer.replies.all()))
        answer.save(update_fields=["status", "usable_turns"])


def _as_asking(message: str | Asking) -> Asking:
    return clean_message(message) if isinstance(message, str) else message


def _check_pictures(asking: Asking, study: Study, ongoing: Prompt | None = None) -> None:
    if asking.has_pictures and (obstacle := obstacle_to_pictures(study, ongoing)):
        raise Conflict(obstacle)


def _require_open(ballot: Ballot) -> None:
    if ballot.state != Ballot.State.OPEN:
        raise Conflict("This conversation is over. Start a new task to go on.")


def _choose(voter: Voter, prompt: Prompt, candidates: list[int]) -> Pair:
    candidates = prefer_unfamiliar(prompt, candidates, needed=2)
    candidates = prefer_working(voter.study_id, candidates, needed=2)
    chooser = PairChooser(voter)
    pair = chooser.choose_among(candidates)
    chooser.save_as_dealt(pair)
    return pair


def _open(voter: Voter, prompt: Prompt, pair: tuple[int, int], kind: str, fingerprint: str = "") -> Ballot:
    left_id, right_id = shuffled(*pair)
    left, _ = prompt.answers.get_or_create(contestant_id=left_id)
    right, _ = prompt.answers.get_or_create(contestant_id=right_id)
    ballot = voter.ballots.create(prompt=prompt, left=left, right=right, kind=kind, turns=0)
    charge(ballot, fingerprint)
    Battle.objects.create(ballot=ballot)
    enqueue(ANSWER_TASK, ballot.pk, ballot_id=str(ballot.pk))
    return ballot


def _ask_again(battle: Battle, fingerprint: str = "") -> None:
    ballot = battle.ballot
    retired = Answer.objects.filter(pk__in=[ballot.left_id, ballot.right_id]).exclude(contestant__retired_at=None)
    if ballot.turns and retired.exists():
        raise Conflict("One of these two models is no longer available. You can still vote on what they wrote.")
    charge(ballot, fingerprint)
    battle.state = Battle.State.WRITING
    battle.asked_at = timezone.now()
    battle.round += 1
    battle.waits_in = ""
    battle.save(update_fields=["state", "asked_at", "round", "is_reworded", "waits_in"])
    enqueue(ANSWER_TASK, ballot.pk, ballot_id=str(ballot.pk))
