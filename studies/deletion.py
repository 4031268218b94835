"""Deleting a study: it vanishes in one short transaction, and its rows go in many more."""

from collections.abc import Callable, Iterator
from contextlib import suppress

from django.db import IntegrityError
from django.dispatch import Signal
from django.utils import timezone

from jobs.deleting import dependant_deletions
from jobs.leases import Run
from jobs.queueing import cancel_jobs_given, enqueue
from jobs.scrubbing import scrub_log
from jobs.turns import write_in_turns
from studies.jobs import CLEAR_DELETED
from studies.locks import take_deleted_study
from studies.models import Attachment, ReminderPlan, Study

ROWS_IN_THE_REQUEST = 5000

# Sent inside the transaction, with `study`. `Study.objects` hides it from then on, so listeners need only stop or
# remove what is reached some other way: through a person, an endpoint, a job or an id of its own.
study_deleted = Signal()


def withdraw(study: Study) -> None:
    """Make it vanish, and free its slug. The caller has taken the study's lock."""
    now = timezone.now()
    study_deleted.send(Study, study=study)
    cancel_jobs_given(study_id=study.pk)
    ReminderPlan.objects.filter(study=study).delete()
    # Endpoints list their models, and people's own data their tasks and unsent files.
    study.contestants.update(endpoint=None, moves_to=None, retired_at=now)
    study.prompts.filter(erased_at=None).exclude(author=None).update(erased_at=now)
    Attachment.objects.filter(study=study, prompt=None).delete()
    no_valid_slug = f"deleted:{study.pk}"
    Study.objects.filter(pk=study.pk).update(deleted_at=now, slug=no_valid_slug)


def clear_or_queue(study_id: int) -> None:
    """A small study is wholly gone when this returns. A job clears away the rest of a big one."""
    if not _clear(study_id, until=lambda rows: rows >= ROWS_IN_THE_REQUEST):
        enqueue(CLEAR_DELETED, "all")


def clear_deleted_studies(run: Run) -> None:
    """One job for all, so that voters never compete with several."""
    while not run.should_stop() and (study := Study.deleted.first()):
        if not _clear(study.pk, until=lambda rows: run.should_stop()):
            return


def _clear(study_id: int, *, until: Callable[[int], bool]) -> bool:
    """Returns whether the study is gone. If not, the sweep sees to it."""
    is_gone = False
    # Rare writers, such as an admin who adds a model, do not wait for the study's lock.
    with suppress(IntegrityError):
        is_gone = write_in_turns(lambda: _what_is_left(study_id), until=until)
    scrub_log()
    return is_gone


def _what_is_left(study_id: int) -> Iterator[int]:
    if study := take_deleted_study(study_id):
        yield from dependant_deletions(Study, [study_id], with_restricted=True)
        study.delete()
