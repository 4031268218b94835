"""Keeping the many who write in a study apart from the one who closes it, deletes it or takes an import back.

Each lock lasts until the transaction ends. Take it before any row's lock, or two transactions may wait for each other.
"""

from django.db import connection
from django.http import Http404

from studies.models import Study

# Advisory locks, because PostgreSQL serves those in turn. On the study's row, a stream of votes would starve an admin.
_STUDIES = 1
_SPENDING = 16


def share_study(study_id: int) -> None:
    """Wait for whoever has the study to themselves. What was read before this call may have changed."""
    _lock("pg_advisory_xact_lock_shared", study_id)


def take_study(study: Study) -> None:
    """Wait for the writes under way, keep new ones out, and read `study` again."""
    _lock("pg_advisory_xact_lock", study.pk)
    # A restored backup may have given its id to another study.
    same_study = Study.objects.filter(slug=study.slug)
    try:
        study.refresh_from_db(from_queryset=same_study)
    except Study.DoesNotExist:
        raise Http404("This study has just been deleted.") from None


def take_deleted_study(study_id: int) -> Study | None:
    """None if it is gone, or if a restored backup has brought it back."""
    _lock("pg_advisory_xact_lock", study_id)
    # The row's lock keeps a restore out until the transaction ends.
    return Study.deleted.select_for_update(no_key=True).filter(pk=study_id).first()


def take_spending(study_id: int) -> None:
    """Wait for whoever else is setting the study's money aside."""
    _lock("pg_advisory_xact_lock", study_id, _SPENDING)


def _lock(function: str, study_id: int, kind: int = _STUDIES) -> None:
    if connection.vendor == "postgresql":  # On SQLite a transaction already has the database to itself.
        with connection.cursor() as cursor:
            cursor.execute(f"SELECT {function}(%s, %s)", [kind, study_id])
