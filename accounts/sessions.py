"""Who is signed in. Stored sessions name this module's backend, so it must stay here."""

from typing import Any

from allauth.account.auth_backends import AuthenticationBackend
from django.contrib.sessions.backends import db


class SessionStore(db.SessionStore):
    def load(self) -> dict[str, Any]:
        if (self.session_key or "").isalnum():
            return super().load()
        # A cookie can carry a null character, which PostgreSQL would refuse with an error.
        self._session_key = None
        return {}


class Backend(AuthenticationBackend):
    """allauth's, under the name that stored sessions carry."""
