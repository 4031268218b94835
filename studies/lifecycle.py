"""Creating, closing, reopening and deleting a study."""

from contextlib import suppress
from itertools import count

from django.core.exceptions import ValidationError
from django.core.validators import validate_slug
from django.db import IntegrityError, transaction
from django.dispatch import Signal
from django.utils import timezone
from django.utils.text import slugify

from accounts import audit
from accounts.models import Person
from studies.answering.runs import cancel_run
from studies.live.endpoints import follow_moved_endpoints
from studies.locks import take_study
from studies.models import Study

DELETE_ATTEMPTS = 5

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
def close_study(study: Study, *, by: Person | None) -> None:
    """Votes under way are stored first, and later ones are refused."""
    take_study(study)
    if study.is_open:
        study.closed_at = timezone.now()
        study.save(update_fields=["closed_at"])
        audit.record("study closed", by=by, detail=study.slug)
        study_closed.send(Study, study=study)


@transaction.atomic
def reopen_study(study: Study, *, by: Person | None) -> None:
    take_study(study)
    if not study.is_open:
        study.closed_at = None
        study.opened_at = timezone.now()
        study.save(update_fields=["closed_at", "opened_at"])
        audit.record("study reopened", by=by, detail=study.slug)
        follow_moved_endpoints(study, by=by)
        study_reopened.send(Study, study=study)


def delete_study(study: Study, *, by: Person | None) -> None:
    for _ in range(DELETE_ATTEMPTS):
        # Rare writers, such as an admin who adds a model, do not wait for the study's lock.
        with suppress(IntegrityError), transaction.atomic():
            take_study(study)
            audit.record("study deleted", by=by, detail=study.slug)
            cancel_run(study)
            Study.objects.filter(pk=study.pk).delete()
            return
    raise ValidationError("The study kept changing, so nothing was removed. Close it, and try again.")
