"""Whom a join link lets in. It makes only members, and changes no account but that of whoever is signed in."""

import time

from django.contrib.auth.hashers import make_password
from django.core.cache import cache
from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import F

from accounts import audit
from accounts.limits import TooManyRequests
from accounts.models import JoinLink, Person
from accounts.people import add_person, change_group

TRIES_A_MINUTE = 120  # For each link, rather than each address: a whole office may join from one, in one meeting.
FULL = "This link has let in as many people as it may. Ask an admin to raise its limit."


@transaction.atomic
def count_try(link: JoinLink) -> None:
    """Across processes. Call it outside the transaction that joins, so that a refused try counts too."""
    take_link(link)
    key = f"join-link:{link.digest}:{_this_minute()}"
    tries = cache.get(key, 0)
    if tries >= TRIES_A_MINUTE:
        raise TooManyRequests("Many people are joining just now. Wait a minute, then try again.")
    cache.set(key, tries + 1, timeout=120)


def _this_minute() -> int:
    return int(time.time() // 60)


def take_link(link: JoinLink) -> JoinLink:
    """As it is now. Until the transaction ends, others who use it wait."""
    current = JoinLink.objects.select_for_update(of=["self"]).filter(pk=link.pk, digest=link.digest).first()
    if not current:
        raise ValidationError("This link has just been revoked.")
    return current


def check_admits(link: JoinLink, email: str) -> None:
    domain = email.rpartition("@")[2]
    if link.domain and domain != link.domain:
        raise ValidationError(f"This link is only for addresses at {link.domain}.")
    if domain.endswith(".invalid"):  # Anonymised people are given such addresses.
        raise ValidationError("Mail cannot reach that address. Give your own.")
    if link.is_full:
        raise ValidationError(FULL)


def add_newcomer(
    link: JoinLink, *, email: str, is_verified: bool, name: str = "", password: str | None = None
) -> Person:
    hashed = make_password(password)  # Slow, so not while others wait for the link.
    with transaction.atomic():
        link = take_link(link)
        check_admits(link, email)
        person, is_new = add_person(email=email, group=link.group)
        if not is_new:
            raise ValidationError("This address has an account already. Sign in, or use your own invitation.")
        person.name = name
        person.password = hashed
        person.is_unverified = not is_verified
        person.save(update_fields=["name", "password", "is_unverified"])
        _count(link, person)
    return person


def has_joined(link: JoinLink, person: Person) -> bool:
    """A link without a group takes nobody out of theirs."""
    return link.group_id in (None, person.group_id)


@transaction.atomic
def move_to_group(link: JoinLink, person: Person) -> None:
    """`person` is signed in, and has asked for it. Their role stays."""
    link = take_link(link)
    person.refresh_from_db(fields=["group"])
    if not has_joined(link, person):
        check_admits(link, person.email)
        _count(link, person)
        change_group(person, link.group, by=person)


def _count(link: JoinLink, person: Person) -> None:
    JoinLink.objects.filter(pk=link.pk).update(joined=F("joined") + 1)
    detail = f"{link}, address not verified" if person.is_unverified else str(link)
    audit.record("joined by link", by=person, person=person, detail=detail)
