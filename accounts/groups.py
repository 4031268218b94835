"""Deleting a group, without changing what anyone may open."""

from django.core.exceptions import ValidationError
from django.db import transaction

from accounts import audit
from accounts.models import Group, Person, Role
from accounts.people import change_role


@transaction.atomic
def delete_group(group: Group, *, by: Person | None) -> list[str]:
    """Returns the names of the studies that were limited to it, in which its people now take part by name."""
    # A manager who lost their last group would read everyone's reports.
    if manager := group.managers.filter(role=Role.MANAGER, is_active=True).first():
        raise ValidationError(f"{manager} manages {group}. Change that first.")
    # So would one who has left, on coming back.
    for leaver in group.managers.filter(role=Role.MANAGER):
        if leaver.managed_groups.count() == 1:
            change_role(leaver, Role.MEMBER, by=by)
    people = list(group.people.all())
    studies = list(group.studies.filter(everyone=False)) if people else []
    for study in studies:
        study.people.add(*people)
    audit.record("group deleted", by=by, detail=group.name)
    group.delete()
    return [study.name for study in studies]
