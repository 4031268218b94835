"""Storing a new study."""

from django.db import IntegrityError, transaction

from accounts import audit
from accounts.models import Person
from studies.lifecycle import free_slug
from studies.models import Study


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
