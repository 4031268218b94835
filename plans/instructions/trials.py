"""Saving instructions, and blind battles of one model with and without them."""

import hashlib
from uuid import uuid4

from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import Exists, OuterRef, Q, QuerySet

from plans.instructions.models import Instructions, Trial
from studies.live.versions import INHERITED
from studies.models import Contestant, Prompt
from voting.ballots.casting import Conflict
from voting.models import Ballot, Battle, Voter
from voting.tasks.battles import start_task
from voting.voters import lock

MAX_CHARACTERS = 4000


class SavedMeanwhile(Conflict):
    """The page that asks for a change did not show the instructions that are saved now."""


def version_of(saved: str | None) -> str:
    return "draft" if saved is None else hashlib.sha256(saved.encode()).hexdigest()[:16]


def tidy(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\0", "").strip()


@transaction.atomic
def save_instructions(voter: Voter, text: str, *, based_on: str = "") -> str:
    """Returns the text as it was stored. `based_on` is the `version_of` what the person means to replace."""
    text = tidy(text)
    if len(text) > MAX_CHARACTERS:
        raise ValidationError(f"These instructions have {len(text):,} characters, and the limit is {MAX_CHARACTERS:,}.")
    _require_version(voter, based_on, unless_saved=text)
    Instructions.objects.update_or_create(voter=voter, defaults={"text": text})
    return text


@transaction.atomic
def reset_instructions(voter: Voter, *, based_on: str = "") -> None:
    """Go back to the draft."""
    _require_version(voter, based_on)
    Instructions.objects.filter(voter=voter).delete()


def _require_version(voter: Voter, version: str, *, unless_saved: str | None = None) -> None:
    lock(voter)
    saved = Instructions.objects.filter(voter=voter).values_list("text", flat=True).first()
    is_at_stake = saved and saved != unless_saved
    if version and is_at_stake and version != version_of(saved):
        raise SavedMeanwhile(
            "Nothing was changed, because you have saved other instructions since you opened this page. "
            "They are shown below. Press the button again to replace them."
        )


def require_some(text: str) -> None:
    if not tidy(text):
        raise ValidationError("Write some instructions first.")


@transaction.atomic
def start_battle(voter: Voter, model: Contestant | None, text: str, *, task: str = "", key: str = "") -> Ballot:
    """On their own `task`, or else on a prompt from the set. A battle of the latter kind is finished first."""
    if not model:
        raise Conflict("A test needs a live model, and this study has none. An admin can add one.")
    require_some(text)
    lock(voter)
    trial = _find_or_add_trial(voter, model, text)
    ballots = voter.ballots.filter(Q(left__contestant=trial.variant) | Q(right__contestant=trial.variant))
    pair = (model, trial.variant)
    if task:
        trial_key = f"{key}/{trial.pk}" if key else ""
        return start_task(voter, task, key=trial_key, trial=pair)
    under_way = [Battle.State.WRITING, Battle.State.READY]
    waiting = ballots.filter(state=Ballot.State.OPEN, battle__state__in=under_way, prompt__erased_at=None).first()
    return waiting or start_task(voter, _next_prompt(voter, ballots), trial=pair)


def _find_or_add_trial(voter: Voter, model: Contestant, text: str) -> Trial:
    """Each wording is a contestant of its own, so that votes on one never count for another."""
    system_prompt = "\n\n".join(filter(None, [model.system_prompt, text]))
    fields = {name: getattr(model, name) for name in INHERITED}
    fields |= {"system_prompt": system_prompt, "owner": voter.person}
    if trial := Trial.objects.filter(voter=voter, base=model, text=text).first():
        # An admin may have changed the model's headers or prices since.
        Contestant.objects.filter(pk=trial.variant_id).update(retired_at=None, **fields)
        return trial
    earlier = Trial.objects.filter(voter=voter).order_by("pk").last()
    variant = voter.study.contestants.create(
        name=f"{model.name[:170]} (with your instructions)",
        key=f"personal {uuid4()}",  # Several people's variants may bear one name.
        position=model.position,
        previous_version=earlier.variant if earlier else None,
        **fields,
    )
    return Trial.objects.create(voter=voter, base=model, variant=variant, text=text)


def _next_prompt(voter: Voter, ballots: QuerySet[Ballot]) -> Prompt:
    """One that this trial has not had; if possible, one whose usual answer the voter cannot recognise."""
    used = set()
    for turns, context in ballots.values_list("prompt__turns", "prompt__context"):
        for count in range(1, len(turns) + 1):  # Follow-ups may have been added to the set's prompt.
            used.add(Prompt.digest_of(turns[:count], context))
    prompts = voter.study.prompts.filter(is_private=False).exclude(digest__in=["", *used])
    seen = Exists(voter.exposures.filter(prompt=OuterRef("pk")))
    if pk := prompts.order_by(seen, "?").values_list("pk", flat=True).first():
        return Prompt.objects.get(pk=pk)
    raise Conflict("No prompt from the study’s set is left to test these on. Type a task of your own to go on.")
