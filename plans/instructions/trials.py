"""Saving instructions, and blind battles of one model with and without them, or of a steered model."""

import hashlib
from uuid import uuid4

from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import Exists, OuterRef, Q, QuerySet

from judges.steered.finding import Steered, steered_among
from plans.instructions.models import Instructions, Trial
from steering.names import Method
from studies.live.versions import INHERITED
from studies.models import Contestant, Prompt, Study
from voting.ballots.casting import Conflict
from voting.models import Ballot, Battle, Voter
from voting.tasks.battles import start_task
from voting.topic_limits import prompts_for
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
    system_prompt = "\n\n".join(filter(None, [model.system_prompt, text]))
    name = f"{model.name[:170]} (with your instructions)"
    trial = _find_or_add_trial(Trial(voter=voter, base=model, text=text), name, system_prompt)
    return _start(voter, trial, task, key)


def matching_models(study: Study, taste: set[str]) -> list[Steered]:
    """The study's steered models that cover the most of this taste, and go against none of it."""
    steered = steered_among(list(study.contestants.live().select_related("endpoint")))
    fitting = [each for each in steered if taste.issuperset(each.name.profile)]
    most = max((len(each.name.profile) for each in fitting), default=0)
    closest = [each for each in fitting if len(each.name.profile) == most]
    return sorted(closest, key=lambda each: each.name.method is not Method.GUIDED)


@transaction.atomic
def start_steered_battle(voter: Voter, taste: set[str], model_id: str, *, task: str = "", key: str = "") -> Ballot:
    """As `start_battle`, for one of the `matching_models` against its plain model."""
    offered = {str(each.contestant.pk): each for each in matching_models(voter.study, taste)}
    if model_id not in offered:
        raise Conflict("That steered model is no longer in use, or no longer matches your votes.")
    model = offered[model_id].contestant
    lock(voter)
    wanted = Trial(voter=voter, base=offered[model_id].plain, steered=model)
    trial = _find_or_add_trial(wanted, f"{model.name[:170]} (in your test)", model.system_prompt)
    return _start(voter, trial, task, key)


def _start(voter: Voter, trial: Trial, task: str, key: str) -> Ballot:
    model = trial.base
    ballots = voter.ballots.filter(Q(left__contestant=trial.variant) | Q(right__contestant=trial.variant))
    pair = (model, trial.variant)
    if task:
        trial_key = f"{key}/{trial.pk}" if key else ""
        return start_task(voter, task, key=trial_key, trial=pair)
    under_way = [Battle.State.WRITING, Battle.State.READY]
    waiting = ballots.filter(state=Ballot.State.OPEN, battle__state__in=under_way, prompt__erased_at=None).first()
    return waiting or start_task(voter, _next_prompt(voter, ballots, model), trial=pair)


def _find_or_add_trial(wanted: Trial, name: str, system_prompt: str) -> Trial:
    """Each trial has a contestant of its own, so that votes on one never count for another."""
    voter = wanted.voter
    model = wanted.steered or wanted.base
    fields = {field: getattr(model, field) for field in INHERITED}
    fields |= {"system_prompt": system_prompt, "owner": voter.person}
    trials = Trial.objects.filter(voter=voter)
    if trial := trials.filter(base=wanted.base, text=wanted.text, steered=wanted.steered).first():
        # An admin may have changed the model's headers or prices since.
        Contestant.objects.filter(pk=trial.variant_id).update(retired_at=None, **fields)
        return trial
    earlier = trials.order_by("pk").last()
    wanted.variant = voter.study.contestants.create(
        name=name,
        key=f"personal {uuid4()}",  # Several people's variants may bear one name.
        position=model.position,
        previous_version=earlier.variant if earlier else None,
        **fields,
    )
    wanted.save()
    return wanted


def _next_prompt(voter: Voter, ballots: QuerySet[Ballot], model: Contestant) -> Prompt:
    """One that this trial has not had; if possible, one whose usual answer the voter cannot recognise."""
    used = set()
    for turns, context in ballots.values_list("prompt__turns", "prompt__context"):
        for count in range(1, len(turns) + 1):  # Follow-ups may have been added to the set's prompt.
            used.add(Prompt.digest_of(turns[:count], context))
    copied = ballots.exclude(battle__copied_from=None).values("battle__copied_from")
    prompts = prompts_for(voter, voter.study.prompts.in_play()).exclude(digest__in=["", *used]).exclude(pk__in=copied)
    if not model.accepts_images:
        prompts = prompts.filter(has_pictures=False)
    seen = Exists(voter.exposures.filter(prompt=OuterRef("pk")))
    if pk := prompts.order_by(seen, "?").values_list("pk", flat=True).first():
        return Prompt.objects.get(pk=pk)
    raise Conflict("No prompt from the study’s set is left to test these on. Type a task of your own to go on.")
