"""Telling the apps above that a study has changed."""

from collections.abc import Collection

from django.db import transaction
from django.db.models import Count, F, Max, QuerySet
from django.dispatch import Signal

from studies.models import Answer, Prompt, Study
from studies.models.prompts import PromptQuerySet

# Sent after commit, with `study_id`. A sweep catches whatever a crash keeps from being sent.
study_changed = Signal()


def mark_changed(study_id: int) -> None:
    """Mark the rankings as behind. Call it last in a transaction: it locks a row that every voter needs."""
    Study.objects.filter(pk=study_id).update(revision=F("revision") + 1)
    announce_change(study_id)


def mark_votes_removed(study_id: int) -> None:
    """As `mark_changed`, and a job that read the votes earlier will not store its results."""
    following = F("revision") + 1
    Study.objects.filter(pk=study_id).update(revision=following, oldest_valid_revision=following)
    announce_change(study_id)


def highest_revision() -> int | None:
    """Of all studies, even one that is being cleared away; None if there is none."""
    return Study._base_manager.aggregate(highest=Max("revision"))["highest"]


def mark_restored(*, highest_before: int) -> None:
    """Move every study past the revisions of before a restore, so that nothing computed then passes for current."""
    following = F("revision") + highest_before + 1
    Study.objects.update(revision=following, oldest_valid_revision=following)


def announce_change(study_id: int) -> None:
    """For a vote, which raises the revision together with its other writes. All else calls `mark_changed`."""
    transaction.on_commit(lambda: study_changed.send(Study, study_id=study_id), robust=True)


def answers_to_deal(prompts: PromptQuerySet) -> QuerySet[Answer]:
    """Any two to the same prompt make a pair."""
    return Answer.objects.filter(
        prompt__in=prompts.in_play(), usable_turns__gt=0, contestant__retired_at=None, contestant__owner=None
    )


def update_dealable_prompts(study_id: int, prompt_ids: Collection[int] | None = None) -> None:
    """Work out which prompts have two answers to deal, after answers, contestants or sharing have changed."""
    prompts = Prompt.objects.filter(study_id=study_id, is_private=False)
    if prompt_ids is not None:
        prompts = prompts.filter(pk__in=prompt_ids)
    usable = answers_to_deal(prompts)
    paired = usable.values("prompt").annotate(count=Count("pk")).filter(count__gte=2).values("prompt")
    prompts.filter(is_dealable=False, pk__in=paired).exclude(turns=[]).update(is_dealable=True)
    prompts.filter(is_dealable=True).exclude(pk__in=paired).update(is_dealable=False)
    Study.objects.filter(pk=study_id).update(pairs_revision=F("pairs_revision") + 1)
