"""Finding, renaming and deleting groups. Deleting one changes nothing of what anyone may open."""

from django.core.exceptions import ValidationError
from django.db import IntegrityError, transaction
from django.dispatch import Signal

from accounts import audit
from accounts.models import Group, Person, Role
from accounts.people import change_role

NAME_CHARS = 80

# Sent inside the transaction, with a `group` that has been renamed or is about to be deleted.
group_changed = Signal()


def group_key(name: str) -> str:
    """Names that differ only in letter case or spacing are one name."""
    return " ".join(name.casefold().split())


def groups_by_key() -> dict[str, Group]:
    return {group_key(group.name): group for group in Group.objects.order_by("-pk")}


def find_or_create_group(name: str) -> Group:
    name = " ".join(name.split())
    if not 0 < len(name) <= NAME_CHARS:
        raise ValidationError(f"A group's name must have 1 to {NAME_CHARS} characters.")
    if group := groups_by_key().get(group_key(name)):
        return group
    try:
        with transaction.atomic():
            return Group.objects.create(name=name)
    except IntegrityError:  # Someone has just made it.
        return Group.objects.get(name__iexact=name)


@transaction.atomic
def save_group(group: Group) -> Group:
    group.save()
    group_changed.send(Group, group=group)
    return group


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
    group_changed.send(Group, group=group)
    group.delete()
    return [study.name for study in studies]
