"""Adding, changing and removing a study's judges."""

from collections.abc import Iterator
from copy import copy
from typing import Any

from django.core.exceptions import ValidationError
from django.db import IntegrityError, transaction

from accounts import audit
from accounts.models import Person
from jobs.deleting import deletions
from jobs.turns import write_in_turns
from judges.judging.runs import is_running
from judges.models import Judge
from providers.presets import SCORING_ROUTES
from studies.head_start import set_head_start
from studies.live.checks import check_live_model
from studies.locks import take_study
from studies.models import Study
from studies.revisions import mark_changed
from voting.models import Voter

# What makes a judge the one that gave its verdicts. Settings can change, so that a low token cap can be mended.
_IDENTITY = ("model_id", "profile_id", "route", "system_prompt")


@transaction.atomic
def add_judge(study: Study, name: str, kind: str, *, by: Person | None, **fields: Any) -> Judge:
    """Makes no call. `fields` are Judge's."""
    voter = Voter(study=study, kind=Voter.Kind.JUDGE)
    judge = Judge(study=study, kind=kind, voter=voter, **fields)
    _save(judge, name)
    audit.record("judge added", by=by, detail=_detail(judge))
    return judge


@transaction.atomic
def edit_judge(judge: Judge, name: str, *, by: Person | None, **changes: Any) -> Judge:
    edited = copy(judge)
    edited.voter = copy(judge.voter)
    edited.refuses_schema = False
    for field, value in changes.items():
        setattr(edited, field, value)
    is_another = any(getattr(edited, field) != getattr(judge, field) for field in _IDENTITY)
    if is_another and (is_running(judge) or judge.opinions.exclude(value=None).exists()):
        raise ValidationError(
            "This judge has started to judge, so its model, criteria, route and guidance must stay as they are. "
            "Add another judge instead."
        )
    if is_another:
        judge.opinions.all().delete()
    _save(edited, name)
    has_changed = any(getattr(edited, field) != getattr(judge, field) for field in changes)
    if has_changed or str(edited) != str(judge):
        audit.record("judge changed", by=by, detail=_detail(edited))
    mark_changed(judge.study_id)
    return edited


def _save(judge: Judge, name: str) -> None:
    name = " ".join(name.split())
    if not 0 < len(name) <= 200 or not name.isprintable():
        raise ValidationError("A judge's name must have 1 to 200 characters.")
    if judge.endpoint:
        judge.address = judge.endpoint.base_url
        check_live_model(judge.live_model)
    if judge.kind == Judge.Kind.REWARD and judge.route not in SCORING_ROUTES:
        raise ValidationError(f"A reward model needs a scoring route: {', '.join(SCORING_ROUTES)}.")
    if judge.profile and judge.kind != Judge.Kind.LANGUAGE:
        raise ValidationError("Only a language model can judge by a profile.")
    judge.voter.name = name
    try:
        with transaction.atomic():
            judge.voter.save(update_fields=["name"] if judge.voter.pk else None)
    except IntegrityError:
        raise ValidationError(f"This study already has a judge named '{name}'.") from None
    judge.save()


def remove_judge(judge: Judge, *, by: Person | None) -> None:
    """With its verdicts and scores. What it cost stays on record, and verdicts imported under its name stay too."""
    write_in_turns(lambda: _removals(judge, by=by))


def _removals(judge: Judge, *, by: Person | None) -> Iterator[int]:
    """The judge itself goes last, so that after a crash it is still there to be removed again."""
    take_study(judge.study)
    if not judge.study.judges.filter(pk=judge.pk).exists():
        return
    if is_running(judge):
        raise ValidationError("This judge is at work. Cancel its run first.")
    if judge.study.voters.filter(pk=judge.voter_id, gives_head_start=True).exists():
        set_head_start(judge.study, None, by=by)
    for rows in deletions(judge.voter.votes.filter(batch=None)):
        mark_changed(judge.study_id)
        yield rows
    yield from deletions(judge.opinions.all())
    audit.record("judge removed", by=by, detail=_detail(judge))
    judge.delete()
    Voter.objects.filter(pk=judge.voter_id, votes=None).delete()
    mark_changed(judge.study_id)


def _detail(judge: Judge) -> str:
    if judge.endpoint:
        return f"{judge} in {judge.study.slug}, at {judge.endpoint}"
    return f"{judge} in {judge.study.slug}"
