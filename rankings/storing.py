"""The transaction in which a job stores results, which may have lost their votes while they were computed."""

from collections.abc import Iterator
from contextlib import contextmanager

from django.db import transaction

from studies.locks import share_study
from studies.models import Study


@contextmanager
def storing_results(study_id: int, revision: int) -> Iterator[bool]:
    """Yields whether to store them: not if the study has been deleted, restored or relieved of an import since."""
    with transaction.atomic():
        share_study(study_id)
        study = Study.objects.filter(pk=study_id, oldest_valid_revision__lte=revision, revision__gte=revision)
        yield study.exists()
