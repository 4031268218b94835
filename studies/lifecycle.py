"""Creating, opening, closing, reopening and deleting a study."""

from contextlib import suppress
from datetime import datetime
from itertools import count

from django.core.exceptions import ValidationError
from django.core.validators import validate_slug
from django.db import IntegrityError, transaction
from django.dispatch import Signal
from django.http import Http404
from django.utils import timezone
from django.utils.text import slugify

from accounts import audit
from accounts.models import Person, Role
from studies.deadlines import check_to_come, in_words
from studies.deletion import clear_or_queue, withdraw
from studies.live.endpoints import follow_moved_endpoints
from studies.locks import take_study
from studies.models import Study
from studies.revisions import mark_changed

# Both are sent inside the transaction, with `study`.
study_closed = Signal()
study_reopened = Signal()


def free_slug(name: str) -> str:
    base = slugify(name)[:50].strip("-") or "study"
    candidates = (base if number == 1 else f"{base}-{number}" for number in count(1))
    return next(slug for slug in candidates if not Study.objects.filter(slug=slug).exists())


def check_slug(slug: str) -> None:
    try:
        validate_slug(slug if len(slug) <= 60 else "")
    except ValidationError:
        raise ValidationError(
            f"'{slug[:80]}' cannot be a study's slug. Use up to 60 letters, digits, hyphens and underscores."
        ) from None


@transaction.atomic
def add_study(study: Study, *, by: Person | None) -> None:
    """Without a slug, it gets one from its name. Raises IntegrityError if the slug that it came with is taken."""
    if study.slug:
        study.save()
    while not study.pk:
        study.slug = free_slug(study.name)
        try:
            with transaction.atomic():
                study.save()
        except IntegrityError:
            if not Study.objects.filter(slug=study.slug).exists():  # Else someone has just taken the slug.
                raise
    audit.record("study created", by=by, detail=study.slug)


@transaction.atomic
def find_or_create_study(slug: str) -> Study:
    """For scripts, which name a study by its slug alone. A new one is open to everyone."""
    check_slug(slug)
    study, is_new = Study.objects.get_or_create(slug=slug, defaults={"name": slug})
    if is_new:
        audit.record("study created", by=None, detail=slug)
    return study


@transaction.atomic
def open_draft(study: Study, *, by: Person | None) -> None:
    """Show it to its people. Votes that admins cast while trying it were as blind as any, so they stay."""
    take_study(study)
    if not study.is_draft:
        return
    if study.is_open and study.is_past_deadline:
        raise ValidationError("The deadline has passed. Change or remove it, and then open the study.")
    study.is_draft = False
    study.save(update_fields=["is_draft"])
    audit.record("study opened", by=by, detail=study.slug)


def can_return_to_draft(study: Study) -> bool:
    return not _draft_obstacle(study)


def _draft_obstacle(study: Study) -> str:
    """A draft would hide people's own votes and tasks from them, and the ballots that a round asks of them."""
    others = (Role.MEMBER, Role.MANAGER)
    has_votes = study.votes.filter(voter__person__role__in=others).exists()
    if has_votes or study.prompts.filter(author__role__in=others).exists():
        return "People have taken part, so this study cannot become a draft again. Close it instead."
    if study.rounds.under_way().exists():
        return "A round is under way, and nobody could vote in it if the study were a draft. End or cancel it first."
    return ""


@transaction.atomic
def return_to_draft(study: Study, *, by: Person | None) -> None:
    _take_and_catch_up(study)
    if study.is_draft:
        return
    if obstacle := _draft_obstacle(study):
        raise ValidationError(obstacle)
    study.is_draft = True
    study.save(update_fields=["is_draft"])
    audit.record("study made a draft", by=by, detail=study.slug)


@transaction.atomic
def set_deadline(study: Study, deadline: datetime | None, *, by: Person | None) -> None:
    """A closed study stays closed: its names have been shown, so only reopening may let votes in again."""
    _take_and_catch_up(study)
    if deadline == study.deadline:
        return
    check_to_come(deadline)
    study.deadline = deadline
    study.save(update_fields=["deadline"])
    wording = in_words(deadline) if deadline else "none"
    audit.record("deadline changed", by=by, detail=f"{study.slug}, to {wording}")


def close_overdue_studies() -> None:
    for study in Study.objects.filter(closed_at=None, is_draft=False, deadline__lte=timezone.now()):
        with suppress(Http404), transaction.atomic():  # It may just have been deleted.
            _take_and_catch_up(study)


def _take_and_catch_up(study: Study) -> None:
    """Take the study's lock, and record the close if its deadline has passed."""
    take_study(study)
    if study.closed_at is None and not study.is_open:
        _close(study, at=study.deadline, by=None, detail=f"{study.slug}, at its deadline")
        mark_changed(study.pk)  # A ranking fitted since the deadline found no groups fixed.


def _close(study: Study, *, at: datetime | None, by: Person | None, detail: str) -> None:
    study.closed_at = at
    study.save(update_fields=["closed_at"])
    audit.record("study closed", by=by, detail=detail)
    study_closed.send(Study, study=study)


@transaction.atomic
def close_study(study: Study, *, by: Person | None) -> None:
    """Votes under way are stored first, and later ones are refused."""
    _take_and_catch_up(study)
    if study.closed_at is None:
        _close(study, at=timezone.now(), by=by, detail=study.slug)


@transaction.atomic
def reopen_study(study: Study, *, by: Person | None) -> None:
    """A deadline that has passed is dropped, or the study would close again at once. One still to come stays."""
    _take_and_catch_up(study)
    if study.closed_at is not None:
        if study.is_past_deadline:
            study.deadline = None
        study.closed_at = None
        study.opened_at = timezone.now()
        study.save(update_fields=["closed_at", "opened_at", "deadline"])
        audit.record("study reopened", by=by, detail=study.slug)
        follow_moved_endpoints(study, by=by)
        study_reopened.send(Study, study=study)


def delete_study(study: Study, *, by: Person | None) -> None:
    with transaction.atomic():
        take_study(study)
        audit.record("study deleted", by=by, detail=study.slug)
        withdraw(study)
    clear_or_queue(study.pk)
