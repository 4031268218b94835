"""Who is signed in. Stored sessions name this module's backend, so it must stay here.

Every vote makes both queries, and `raw` spares building them: see voting.queries, which this package cannot import.
"""

from typing import Any

from allauth.account.auth_backends import AuthenticationBackend
from django.contrib.sessions.backends import db
from django.contrib.sessions.models import Session
from django.utils import timezone

from accounts.models import Person


class SessionStore(db.SessionStore):
    def load(self) -> dict[str, Any]:
        key = self.session_key or ""
        if key.isalnum():  # A cookie can carry a null character, which PostgreSQL would refuse with an error.
            sql = "SELECT session_key, session_data FROM django_session WHERE session_key = %s AND expire_date > %s"
            for session in Session.objects.raw(sql, [key, timezone.now()]):
                return self.decode(session.session_data)
        self._session_key = None  # A key that the browser made up must never be stored.
        return {}


class Backend(AuthenticationBackend):
    def get_user(self, user_id: int) -> Person | None:
        for person in Person.objects.raw("SELECT * FROM accounts_person WHERE id = %s", [user_id]):
            if self.user_can_authenticate(person):
                return person
        return None
