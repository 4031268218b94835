"""Who is signed in. Stored sessions name this module's backend, so it must stay here."""

from allauth.account.auth_backends import AuthenticationBackend
from django.contrib.sessions.backends import db


class SessionStore(db.SessionStore):
    def _validate_session_key(self, key: str | None) -> bool:
        """A cookie can carry a null character, which PostgreSQL would refuse with an error."""
        return bool(key and key.isalnum() and super()._validate_session_key(key))  # type: ignore[misc]


class Backend(AuthenticationBackend):
    """Signs people in by email and password, as allauth does."""
