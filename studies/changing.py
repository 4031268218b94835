"""Changing some of a study's settings, by the rules of the form that changes them all."""

from typing import Any

from django.core.exceptions import ValidationError
from django.db import transaction

from accounts.models import Person
from studies.forms import StudyForm
from studies.head_start import find_judge, set_head_start
from studies.lifecycle import open_draft, return_to_draft
from studies.locks import take_study
from studies.models import Study

PARTICIPANTS = {"everyone", "groups", "people"}


@transaction.atomic
def change_settings(study: Study, changes: dict[str, Any], *, by: Person) -> None:
    """All or nothing. The keys are the form's fields, `is_draft`, and `head_start` with a judge's name or None."""
    take_study(study)
    given = dict(changes)
    is_draft = given.pop("is_draft", None)
    if "head_start" in given:
        name = given.pop("head_start")
        set_head_start(study, None if name is None else find_judge(study, name), by=by)
    if PARTICIPANTS & given.keys():
        given = _participants(study, given) | given
    form = StudyForm(given, instance=study)
    form.fields = {name: field for name, field in form.fields.items() if name in given}
    if not form.is_valid():
        raise ValidationError([f"{name}: {errors[0]}" for name, errors in form.errors.items()])
    form.store(by=by)
    if is_draft is not None:  # Last, so that a new deadline counts.
        change_state = return_to_draft if is_draft else open_draft
        change_state(study, by=by)


def _participants(study: Study, given: dict[str, Any]) -> dict[str, Any]:
    """What is left unsaid. Naming anyone limits a study, but only `everyone` opens it."""
    names_some = bool(given.get("groups") or given.get("people"))
    if given.get("everyone") and names_some:
        raise ValidationError("Give either everyone, or groups and people.")
    if study.everyone or given.get("everyone"):
        return {"everyone": not names_some, "groups": [], "people": []}
    return {}
