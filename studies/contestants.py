"""Adding contestants to a study, and retiring them."""

from typing import Any

from django.core.exceptions import ValidationError
from django.db import IntegrityError, transaction
from django.db.models import Max
from django.dispatch import Signal
from django.utils import timezone

from accounts import audit
from accounts.models import Person
from studies.locks import share_study
from studies.models import Contestant, Study, name_key
from studies.revisions import mark_changed, update_dealable_prompts

MAX_MODELS = 500

# Sent inside the transaction, with `contestant`, when it is retired or brought back.
retirement_changed = Signal()


def add_contestant(study: Study, name: str, **fields: Any) -> Contestant:
    if study.contestants.shared().count() >= MAX_MODELS:
        raise ValidationError(f"A study can hold {MAX_MODELS} models, counting retired ones. Start another study.")
    position = study.contestants.aggregate(last=Max("position", default=-1))["last"] + 1
    contestant = Contestant(study=study, position=position, **fields)
    save_as(contestant, name)
    return contestant


def save_as(contestant: Contestant, name: str) -> None:
    name = " ".join(name.split())
    if not 0 < len(name) <= 200 or "\0" in name:
        raise ValidationError("A model's name must have 1 to 200 characters.")
    contestant.name = name
    contestant.key = name_key(name)
    try:
        with transaction.atomic():
            share_study(contestant.study_id)
            # First for once: a vote holds the study's row while it waits for a model that is being renamed.
            mark_changed(contestant.study_id)
            contestant.save()
    except IntegrityError:
        raise ValidationError(f"This study already has a model named '{name}'.") from None


@transaction.atomic
def set_retired(contestant: Contestant, retired: bool, *, by: Person | None = None) -> None:
    """A retired contestant keeps its votes and its place in the rankings, but is no longer dealt."""
    share_study(contestant.study_id)
    retired_at = timezone.now() if retired else None
    to_change = Contestant.objects.filter(pk=contestant.pk, retired_at__isnull=retired)
    has_changed = to_change.update(retired_at=retired_at)
    contestant.refresh_from_db(fields=["retired_at"])
    if not has_changed:
        return
    action = "model retired" if retired else "model brought back"
    audit.record(action, by=by, detail=f"{contestant} in {contestant.study.slug}")
    retirement_changed.send(Contestant, contestant=contestant)
    update_dealable_prompts(contestant.study_id)
    mark_changed(contestant.study_id)
