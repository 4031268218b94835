"""Keeping off a task the models whose answer to it the person has read elsewhere, and would recognise."""

import random
from collections.abc import Collection

from studies.models import Contestant, Prompt
from voting.models import Ballot, FamiliarModel, Voter
from voting.tasks.resting import prefer_working

RECENT_TASKS = 50


def note_familiar(prompt: Prompt, contestant_ids: Collection[int]) -> None:
    for contestant in Contestant.objects.filter(study=prompt.study_id, pk__in=contestant_ids).only("pk"):
        FamiliarModel.objects.create(prompt=prompt, contestant=contestant)


def models_read_on(text: str, voter: Voter) -> set[int]:
    """Those that are known from the voter's recent tasks that began with these very words."""
    recent = voter.ballots.filter(kind=Ballot.Kind.OWN_TASK, turns__gt=0).order_by("-dealt_at")[:RECENT_TASKS]
    rows = recent.values_list("prompt", "prompt__turns", "left__contestant", "right__contestant")
    read: set[int] = set()
    for prompt_id, turns, *pair in rows:
        if text and turns[:1] == [text]:
            read.update(pair, _noted_for(prompt_id))
    return read


def prefer_unfamiliar(prompt: Prompt, candidates: list[int], *, needed: int) -> list[int]:
    """Those to choose from: the unfamiliar ones, made up to `needed` with as few others as it takes."""
    familiar = _with_versions(prompt)
    fresh = [pk for pk in candidates if pk not in familiar]
    lacking = needed - len(fresh)
    if lacking <= 0:
        return fresh
    others = prefer_working(prompt.study_id, [pk for pk in candidates if pk in familiar], needed=lacking)
    return sorted(fresh + random.sample(others, lacking))


def may_be_familiar(ballot: Ballot) -> bool:
    """Of the pair as it stands now, since a stand-in may have taken a side."""
    familiar = _with_versions(ballot.prompt)
    if not familiar:
        return False
    return ballot.prompt.answers.filter(pk__in=[ballot.left_id, ballot.right_id], contestant__in=familiar).exists()


def _noted_for(prompt_id: int) -> set[int]:
    return set(FamiliarModel.objects.filter(prompt=prompt_id).values_list("contestant", flat=True))


def _with_versions(prompt: Prompt) -> set[int]:
    """An earlier or later version of a model writes much as it does."""
    noted = _noted_for(prompt.pk)
    if not noted:
        return noted
    first_version: dict[int, int] = {}
    oldest_first = Contestant.objects.filter(study=prompt.study_id).order_by("pk")
    for pk, previous in oldest_first.values_list("pk", "previous_version"):
        first_version[pk] = first_version.get(previous, pk) if previous else pk
    lines = {first_version.get(pk) for pk in noted}
    return {pk for pk, first in first_version.items() if first in lines}
