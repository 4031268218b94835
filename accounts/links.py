"""One-time links: the first admin's, invitations and password resets. None needs a mail server."""

import secrets
from datetime import timedelta

from django.conf import settings
from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import Q
from django.http import HttpRequest
from django.urls import reverse
from django.utils import timezone

from accounts.models import OneTimeLink, Person, Role
from accounts.tokens import digest

INVITATION_LIFE = timedelta(days=14)
RESET_LIFE = timedelta(days=2)


def remember_address(address: str) -> None:
    """Note where the server listens, for the links that other commands print."""
    (settings.DATA_DIR / "address").write_text(address)


def site_address(request: HttpRequest | None = None) -> str:
    if settings.PUBLIC_URL:
        return settings.PUBLIC_URL
    if request:
        return request.build_absolute_uri("/").rstrip("/")
    noted = settings.DATA_DIR / "address"
    return noted.read_text() if noted.exists() else "http://127.0.0.1:8000"


@transaction.atomic
def issue_link(person: Person | None, request: HttpRequest | None = None, *, keep_others: bool = False) -> str:
    """A new link for `person`, which replaces their earlier ones. With passwords off, it is just the sign-in page."""
    if person and not settings.PASSWORDS:
        return site_address(request) + reverse("account_login")
    secret = secrets.token_urlsafe(32)
    life = RESET_LIFE if person and person.has_usable_password() else INVITATION_LIFE
    if not keep_others:
        OneTimeLink.objects.filter(person=person).delete()
    OneTimeLink.objects.create(person=person, digest=digest(secret), expires_at=timezone.now() + life)
    return site_address(request) + reverse("join", args=[secret])


def has_admin() -> bool:
    return Person.objects.filter(role=Role.ADMIN, is_active=True).exists()


def first_admin_link() -> str | None:
    return None if has_admin() else issue_link(None)


def find_link(secret: str) -> OneTimeLink | None:
    valid = OneTimeLink.objects.filter(
        Q(person=None) | Q(person__is_active=True), digest=digest(secret), expires_at__gt=timezone.now()
    )
    link = valid.select_related("person").first()
    if not link:
        return None
    is_usable = settings.PASSWORDS if link.person else not has_admin()
    return link if is_usable else None


@transaction.atomic
def redeem_link(link: OneTimeLink, *, name: str, password: str | None = None, email: str = "") -> Person:
    deleted, _ = OneTimeLink.objects.filter(pk=link.pk).delete()
    if not deleted:
        raise ValidationError("This link has just been used.")
    person = link.person
    if not person:
        person = Person.objects.filter(email=email.lower()).first() or Person(email=email.lower())
        person.role = Role.ADMIN
        person.is_active = True
    person.name = name
    person.set_password(password)
    person.save()
    person.links.all().delete()
    return person
