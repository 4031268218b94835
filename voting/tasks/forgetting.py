"""Erasing private text that has been kept long enough, or whose author has been anonymised."""

from collections.abc import Iterator
from datetime import datetime, timedelta
from typing import Any

from django.conf import settings
from django.db.models import Q, QuerySet
from django.dispatch import receiver
from django.utils import timezone

from accounts.leavers import person_anonymised
from accounts.models import Person
from jobs.leases import Run
from jobs.pacing import enqueue_if_idle
from jobs.queueing import enqueue
from jobs.registry import sweep
from jobs.turns import write_in_turns, write_paced
from studies.files.attaching import delete_files
from studies.models import Attachment, Contestant, Prompt
from voting.jobs import ERASE_EXPIRED
from voting.models import Battle, Vote, Voter
from voting.tasks.privacy import erase_task

TASKS_WITH_THE_LEAVER = 50  # A job erases the rest, which nobody can open meanwhile.
NOTES_A_WRITE = 500


def erase_expired_tasks(run: Run) -> None:
    """Also those that a leaver had too many of to erase at once."""
    is_due = _by_a_leaver()
    if settings.RETENTION_DAYS:
        cutoff = timezone.now() - timedelta(days=settings.RETENTION_DAYS)
        is_due |= Q(created_at__lt=cutoff)
        write_in_turns(lambda: _note_erasures(cutoff))
    due = Prompt.objects.filter(is_due, is_private=True, erased_at=None)
    write_paced(due.values_list("pk", flat=True), lambda pk: _erase_if_among(due, pk), until=run.should_stop)


@sweep(every_seconds=600)
def resume_forgetting() -> None:
    """Without a retention period, nothing else would follow a job that failed."""
    if Prompt.objects.filter(_by_a_leaver(), is_private=True, erased_at=None).exists():
        enqueue_if_idle(ERASE_EXPIRED, "all")


def _by_a_leaver() -> Q:
    return Q(author__in=Person.objects.exclude(anonymised_at=None))


def _erase_if_among(tasks: QuerySet[Prompt], prompt_id: int) -> None:
    """It may have been shared or deleted since the list was made."""
    if prompt := tasks.filter(pk=prompt_id).defer("turns").first():
        erase_task(prompt)


def _note_erasures(cutoff: datetime) -> Iterator[int]:
    """The comments on tasks that were shared later."""
    noted = Battle.objects.filter(ballot__prompt__created_at__lt=cutoff).exclude(note="")
    while count := Battle.objects.filter(pk__in=noted.values("pk")[:NOTES_A_WRITE]).update(note=""):
        yield count


@receiver(person_anonymised)
def forget(person: Person, email: str, **_: Any) -> None:
    tasks = person.tasks.filter(is_private=True, erased_at=None)
    for prompt in tasks.defer("turns")[:TASKS_WITH_THE_LEAVER]:
        erase_task(prompt)
    if tasks.exists():
        enqueue(ERASE_EXPIRED, "all")
    delete_files(Attachment.objects.filter(uploader=person, prompt=None))
    Battle.objects.filter(ballot__voter__person=person).update(note="")
    Contestant.objects.filter(owner=person).update(system_prompt="")
    aliases = Voter.objects.filter(Q(linked_to__person=person) | Q(kind=Voter.Kind.IMPORTED, name__iexact=email))
    for voters in (person.voters.all(), aliases):
        Vote.objects.filter(voter__in=voters).exclude(comment="").update(comment="")
        voters.update(excluded_reason="")
    for alias in aliases:
        alias.name = f"{person.name}, imported as voter {alias.pk}"
        alias.save(update_fields=["name"])
