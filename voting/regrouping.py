"""Rankings learn from groups, so an open study's fall behind when a group or its people change."""

from typing import Any

from django.db.models import Q
from django.dispatch import receiver

from accounts.groups import group_changed
from accounts.models import Group, Person
from accounts.people import person_regrouped
from studies.access import studies_inviting
from studies.lifecycle import study_closed, study_reopened
from studies.models import Study
from studies.revisions import mark_changed
from voting.membership import fix_groups, release_groups
from voting.models import Voter


@receiver(study_closed)
def keep_todays_groups(study: Study, **_: Any) -> None:
    fix_groups(study.pk)


@receiver(study_reopened)
def follow_groups_again(study: Study, **_: Any) -> None:
    release_groups(study.voters.all())
    mark_changed(study.pk)


@receiver(person_regrouped)
def mark_persons_studies(person: Person, **_: Any) -> None:
    _mark(Q(pk__in=person.voters.values("study")) | Q(pk__in=studies_inviting(person).values("pk")))


@receiver(group_changed)
def mark_groups_studies(group: Group, **_: Any) -> None:
    voters = Voter.objects.filter(Q(person__group=group) | Q(group=group))
    concerned = Q(pk__in=voters.values("study"))
    if group.people.exists():
        concerned |= Q(everyone=True) | Q(groups=group) | Q(people__group=group)
    _mark(concerned)


def _mark(concerned: Q) -> None:
    """In order, so that two changes never wait for each other's studies."""
    for study_id in sorted(set(Study.objects.filter(concerned, closed_at=None).values_list("pk", flat=True))):
        mark_changed(study_id)
