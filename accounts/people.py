"""Adding people and changing what they may do."""

from collections.abc import Collection

from django.contrib.auth.hashers import make_password
from django.core.exceptions import ValidationError
from django.core.validators import MaxLengthValidator, validate_email
from django.db import transaction
from django.dispatch import Signal
from django.utils import timezone

from accounts import audit
from accounts.models import Group, Person, Role

person_regrouped = Signal()  # Sent inside the transaction, with `person`.


def clean_email(text: str) -> str:
    email = text.strip().lower()
    try:
        MaxLengthValidator(254)(email)
        validate_email(email)
    except ValidationError:
        raise ValidationError(f"'{text[:80]}' is not an email address.") from None
    return email


def add_person(
    *, email: str, role: str = Role.MEMBER, group: Group | None = None, by: Person | None = None
) -> tuple[Person, bool]:
    """The person with this address, and whether they are new. Someone who is already here is left as they are."""
    person, is_new = Person.objects.get_or_create(
        email=clean_email(email), defaults={"role": role, "group": group, "password": make_password(None)}
    )
    if is_new:
        audit.record("person added", by=by, person=person, detail=f"as {role}")
    return person, is_new


@transaction.atomic
def invite_person(*, email: str, role: str, group: Group | None, by: Person) -> tuple[Person, bool]:
    """The person, and whether they are invited. Until they join, the latest invitation decides their role and group."""
    person, _ = add_person(email=email, role=role, group=group, by=by)
    if person.last_login or not person.is_active:
        return person, False
    change_role(person, role, by=by)
    change_group(person, group, by=by)
    return person, True


@transaction.atomic
def change_role(person: Person, role: str, *, by: Person | None) -> None:
    if role == person.role:
        return
    _keep_an_admin(without=person)
    audit.record("role changed", by=by, person=person, detail=f"from {person.role} to {role}")
    person.role = role
    person.save(update_fields=["role"])


@transaction.atomic
def change_group(person: Person, group: Group | None, *, by: Person | None) -> None:
    if group == person.group:
        return
    detail = f"from {person.group or 'no group'} to {group or 'no group'}"
    audit.record("group changed", by=by, person=person, detail=detail)
    person.group = group
    person.save(update_fields=["group"])
    person_regrouped.send(Person, person=person)


def limit_manager(person: Person, groups: Collection[Group], *, by: Person | None) -> None:
    """To the reports of these groups; with none, they read everyone's. It counts only while they are a manager."""
    if set(groups) == set(person.managed_groups.all()):
        return
    person.managed_groups.set(groups)
    detail = f"as a manager, reads the reports of {', '.join(map(str, groups)) or 'everyone'}"
    audit.record("manager’s groups changed", by=by, person=person, detail=detail)


@transaction.atomic
def set_active(person: Person, active: bool, *, by: Person | None) -> None:
    if active == person.is_active:
        return
    if not active:
        _keep_an_admin(without=person)
        person.links.all().delete()
        person.tokens.filter(revoked_at=None).update(revoked_at=timezone.now())
        person.deactivations += 1
    audit.record("person reactivated" if active else "person deactivated", by=by, person=person)
    person.is_active = active
    person.save(update_fields=["is_active", "deactivations"])


@transaction.atomic
def hand_to_owner(person: Person) -> None:
    """The address has just been proved. Whoever typed it earlier may have been someone else, and is shut out."""
    if not person.is_unverified:
        return
    person.is_unverified = False
    person.set_unusable_password()  # This ends their sessions too.
    person.save(update_fields=["is_unverified", "password"])
    person.links.all().delete()
    person.tokens.filter(revoked_at=None).update(revoked_at=timezone.now())
    audit.record("address verified", by=person, person=person)


def _keep_an_admin(*, without: Person) -> None:
    """An invitee may never arrive, so they cannot take over from an admin who has."""
    # With `no_key`, other admins can still write to the audit log, which they may do while they hold a study.
    admins = list(Person.objects.select_for_update(no_key=True).filter(role=Role.ADMIN, is_active=True))
    if admins == [without]:
        raise ValidationError("This is the only admin. Make someone else an admin first.")
    working = [admin for admin in admins if admin.last_login]
    if working == [without]:
        raise ValidationError("This is the only admin who has signed in. Wait until another admin has.")
