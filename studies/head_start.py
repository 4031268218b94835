"""Naming the one judge whose verdicts give a study's rankings a head start."""

from django.core.exceptions import ValidationError
from django.db import transaction

from accounts import audit
from accounts.models import Person
from studies.locks import take_study
from studies.models import Study, name_key
from studies.revisions import mark_changed

JUDGES_LISTED = 10


def head_start_name(study: Study) -> str | None:
    return study.voters.filter(gives_head_start=True).values_list("name", flat=True).first()


def find_judge(study: Study, name: str) -> int:
    """The id of the judge's voter. Letter case and spacing matter only where they tell two judges apart."""
    judges = dict(study.voters.filter(kind="judge").order_by("pk").values_list("name", "pk"))
    if name in judges:
        return judges[name]
    alike = [pk for known, pk in judges.items() if name_key(known) == name_key(name)]
    if len(alike) == 1:
        return alike[0]
    if not judges:
        raise ValidationError("This study has no judge yet. Add one, or import a judge's verdicts.")
    listed = ", ".join(map(repr, list(judges)[:JUDGES_LISTED]))
    raise ValidationError(f"This study has no judge {name!r}. Its judges include {listed}.")


@transaction.atomic
def set_head_start(study: Study, voter_id: int | None, *, by: Person | None) -> None:
    """`voter_id` is a judge's voter, or None for no head start."""
    take_study(study)
    move_head_start(study, voter_id, by=by)


def move_head_start(study: Study, voter_id: int | None, *, by: Person | None) -> None:
    """For a transaction that has a lock on the study already."""
    judges = study.voters.filter(kind="judge")
    chosen = None if voter_id is None else judges.filter(pk=voter_id).first()
    if voter_id is not None and not chosen:
        raise ValidationError("This judge has just been removed.")
    former = judges.filter(gives_head_start=True).first()
    if chosen == former:
        return
    judges.update(gives_head_start=False)
    if chosen:
        judges.filter(pk=chosen.pk).update(gives_head_start=True)
    detail = f"{study.slug}, from {former or 'no judge'} to {chosen or 'no judge'}"
    audit.record("head start changed", by=by, detail=detail)
    mark_changed(study.pk)
