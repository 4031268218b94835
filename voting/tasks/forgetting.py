"""Erasing private text that has been kept long enough, or whose author has been anonymised."""

from datetime import timedelta
from typing import Any

from django.conf import settings
from django.db.models import Q
from django.dispatch import receiver
from django.utils import timezone

from accounts.leavers import person_anonymised
from accounts.models import Person
from jobs.leases import Run
from studies.models import Contestant, Prompt
from voting.models import Battle, Vote, Voter
from voting.tasks.privacy import erase_task


def erase_expired_tasks(run: Run) -> None:
    if settings.RETENTION_DAYS:
        cutoff = timezone.now() - timedelta(days=settings.RETENTION_DAYS)
        for prompt in Prompt.objects.filter(is_private=True, erased_at=None, created_at__lt=cutoff).defer("turns"):
            erase_task(prompt)
        # The comment on a task that was shared later.
        Battle.objects.filter(ballot__prompt__created_at__lt=cutoff).exclude(note="").update(note="")


@receiver(person_anonymised)
def forget(person: Person, email: str, **_: Any) -> None:
    for prompt in person.tasks.filter(is_private=True, erased_at=None).defer("turns"):
        erase_task(prompt)
    Battle.objects.filter(ballot__voter__person=person).update(note="")
    Contestant.objects.filter(owner=person).update(system_prompt="")
    aliases = Voter.objects.filter(Q(linked_to__person=person) | Q(kind=Voter.Kind.IMPORTED, name__iexact=email))
    for voters in (person.voters.all(), aliases):
        Vote.objects.filter(voter__in=voters).exclude(comment="").update(comment="")
        voters.update(excluded_reason="")
    for alias in aliases:
        alias.name = f"{person.name}, imported as voter {alias.pk}"
        alias.save(update_fields=["name"])
