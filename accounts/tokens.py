"""API tokens. Only a digest is stored, so a copy of the database opens nothing."""

import hashlib
import secrets
from datetime import timedelta

from django.db.models import QuerySet
from django.utils import timezone

from accounts import audit
from accounts.models import ApiToken, Person


def digest(secret: str) -> str:
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()


def issue_token(person: Person, *, name: str, by: Person | None = None) -> str:
    secret = f"palate_{secrets.token_urlsafe(32)}"
    ApiToken.objects.create(person=person, name=name, digest=digest(secret))
    audit.record("token made", by=by, person=person)
    return secret


def tokens_of(person: Person) -> QuerySet[ApiToken]:
    return person.tokens.filter(revoked_at=None).order_by("-pk")


def revoke_token(token: ApiToken) -> None:
    token.revoked_at = timezone.now()
    token.save(update_fields=["revoked_at"])


def token_holder(secret: str) -> Person | None:
    valid = ApiToken.objects.filter(digest=digest(secret), revoked_at=None, person__is_active=True)
    token = valid.select_related("person").first()
    if not token:
        return None
    now = timezone.now()
    if not token.last_used_at or now - token.last_used_at > timedelta(minutes=10):
        ApiToken.objects.filter(pk=token.pk).update(last_used_at=now)
    return token.person
