"""API tokens. Only a digest is stored, so a copy of the database opens nothing."""

import hashlib
import secrets
from datetime import timedelta

from django.core.exceptions import PermissionDenied
from django.db.models import QuerySet
from django.utils import timezone

from accounts import audit
from accounts.models import ApiToken, Person


def digest(secret: str) -> str:
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()


def issue_token(person: Person, *, name: str, scope: str = ApiToken.Scope.FULL, by: Person | None = None) -> str:
    secret = f"palate_{secrets.token_urlsafe(32)}"
    ApiToken.objects.create(person=person, name=name, scope=scope, digest=digest(secret))
    audit.record("token made", by=by, person=person)
    return secret


def tokens_of(person: Person) -> QuerySet[ApiToken]:
    return person.tokens.filter(revoked_at=None).order_by("-pk")


def revoke_token(token: ApiToken) -> None:
    token.revoked_at = timezone.now()
    token.save(update_fields=["revoked_at"])


def find_token(secret: str) -> ApiToken | None:
    """With its person. A service token speaks for everyone, so it works only while its maker is an admin."""
    found = ApiToken.objects.select_related("person").filter(digest=digest(secret))
    for token in found:
        is_beyond_role = token.scope == ApiToken.Scope.SERVICE and not token.person.is_admin
        if token.person.is_active and not token.revoked_at and not is_beyond_role:
            return token
    return None


def is_use_news(token: ApiToken) -> bool:
    """Noting every use would put a write into every request."""
    return not token.last_used_at or timezone.now() - token.last_used_at > timedelta(minutes=10)


def note_use(token_id: int) -> None:
    ApiToken.objects.filter(pk=token_id).update(last_used_at=timezone.now())


def token_holder(secret: str) -> Person | None:
    """For the API."""
    token = find_token(secret)
    if not token:
        return None
    if token.scope != ApiToken.Scope.FULL:
        raise PermissionDenied("This token is good for the gateway alone. Make another under Account, API tokens.")
    if is_use_news(token):
        note_use(token.pk)
    return token.person
