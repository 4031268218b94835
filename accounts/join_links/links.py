"""Making, finding and revoking join links."""

import secrets

from django.conf import settings
from django.core.exceptions import ValidationError
from django.db import IntegrityError, transaction
from django.urls import Resolver404, resolve, reverse
from django.utils.crypto import salted_hmac

from accounts import audit
from accounts.models import JoinLink, Person
from accounts.tokens import digest

HAS_ONE = "There is a link for this choice already. Change that one, or revoke it first."


@transaction.atomic
def add_link(link: JoinLink, *, by: Person) -> None:
    if JoinLink.objects.filter(group=link.group).exists():
        raise ValidationError(HAS_ONE)
    link.seed = secrets.token_hex(32)
    link.digest = digest(_secret_of(link))
    try:
        link.save()
    except IntegrityError:  # Someone has just made it.
        raise ValidationError(HAS_ONE) from None
    audit.record("join link made", by=by, detail=_terms(link))


@transaction.atomic
def change_link(link: JoinLink, *, by: Person) -> None:
    JoinLink.objects.filter(pk=link.pk).update(domain=link.domain, places=link.places)
    audit.record("join link changed", by=by, detail=_terms(link))


@transaction.atomic
def revoke_link(link: JoinLink, *, by: Person) -> None:
    """Those who have joined stay. Those who have yet to confirm their address no longer can."""
    audit.record("join link revoked", by=by, detail=str(link))
    link.delete()


def _terms(link: JoinLink) -> str:
    return f"{link}, {link.domain or 'any domain'}, at most {link.places:,}"


def _secret_of(link: JoinLink) -> str:
    return salted_hmac("join links", link.seed, algorithm="sha256").hexdigest()[:40]


def path_of(link: JoinLink) -> str | None:
    """None if the secret key has changed since. The link then still works, but cannot be shown again."""
    secret = _secret_of(link)
    return reverse("join_group", args=[secret]) if digest(secret) == link.digest else None


def find_link(secret: str) -> JoinLink | None:
    return JoinLink.objects.select_related("group").filter(digest=digest(secret)).first()


def link_at(path: str) -> JoinLink | None:
    try:
        match = resolve(path)
    except Resolver404:
        return None
    return find_link(match.kwargs["secret"]) if match.url_name == "join_group" else None


def confirms_by_mail() -> bool:
    return settings.PASSWORDS and settings.MAIL_ENABLED


def takes_unverified() -> bool:
    """Only where Palate has no way at all to check an address."""
    return not (settings.MAIL_ENABLED or settings.OIDC_URL)
