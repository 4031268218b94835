"""Telling that a request is a copy of another, and keeping the first one's outcome for it."""

import base64
import hashlib
import json
import time
from datetime import timedelta

from cryptography.fernet import Fernet, InvalidToken
from django.db import IntegrityError
from django.middleware.csrf import CSRF_TOKEN_LENGTH
from django.utils import timezone
from django.utils.crypto import salted_hmac
from pydantic import TypeAdapter

from accounts.access import Request
from accounts.models import SentForm
from accounts.repeats.outcomes import Outcome
from jobs.connections import recycle_connection

PAGE_MEMORY = timedelta(days=1)
SCRIPT_MEMORY = timedelta(minutes=1)
LONGEST_TURN = timedelta(minutes=1)  # After this, the process that had the turn is taken to have died.
POLL_S = 0.05

_TOKEN_FIELD = "csrfmiddlewaretoken"
_DRAWING_FIELD = "drawing"
_OUTCOME = TypeAdapter(Outcome)


class Sending:
    """One person's sending of one form with one set of values.

    static/js/sending.js gives each drawing of a page a random name, which outlasts Back. Without it the CSRF token
    stands in, which Django masks anew for each drawing; a script sends the unmasked one. Neither is ever stored, and
    every digest and key here depends on it, so only a copy can open what is kept.
    """

    def __init__(self, request: Request) -> None:
        token = request.POST.get(_TOKEN_FIELD, "")
        self.drawing = request.POST.get(_DRAWING_FIELD, "")
        self.is_from_page = bool(self.drawing) or len(token) == CSRF_TOKEN_LENGTH
        origin = self.drawing or token or request.headers.get("X-CSRFToken")
        # With the role, as a reply that is given again passes none of the view's checks.
        sender = [request.session.session_key, request.user.role, origin]
        form = [sender, request.get_full_path(), bool(request.htmx)]
        whole = [form, _values_of(request)]
        self._form = _digest("form", form).hex()
        self._key = _digest("values", whole).hex()
        self._cipher = Fernet(base64.urlsafe_b64encode(_digest("outcome", whole)))
        self._row = SentForm.objects.filter(key=self._key)
        self.earlier: Outcome | None = None

    def wait_for_turn(self) -> None:
        """Afterwards, `earlier` is the outcome of an earlier copy, if one is remembered."""
        while not self._take_turn():
            recycle_connection()
            time.sleep(POLL_S)
        sealed = self._row.values_list("sealed_outcome", flat=True).first() or ""
        memory = PAGE_MEMORY if self.is_from_page else SCRIPT_MEMORY
        try:
            self.earlier = _OUTCOME.validate_json(self._cipher.decrypt(sealed, ttl=int(memory.total_seconds())))
        except InvalidToken:
            self.earlier = None

    def _take_turn(self) -> bool:
        now = timezone.now()
        until = now + LONGEST_TURN
        try:
            _, is_first = SentForm.objects.get_or_create(key=self._key, form=self._form, defaults={"busy_until": until})
        except IntegrityError:  # Another copy came first, and has already ended its turn.
            return False
        return is_first or bool(self._row.filter(busy_until__lte=now).update(busy_until=until))

    def end_turn(self) -> None:
        if self.earlier:
            self._row.update(busy_until=timezone.now())
        else:
            self._row.delete()

    def end_turn_with(self, outcome: Outcome) -> None:
        # Values that this form sent before have been overtaken, so going back to them is a new request.
        SentForm.objects.filter(form=self._form).exclude(key=self._key).update(sealed_outcome="")
        sealed = self._cipher.encrypt(_OUTCOME.dump_json(outcome)).decode()
        self._row.update(sealed_outcome=sealed, busy_until=timezone.now())


def forget_old_forms() -> None:
    SentForm.objects.filter(busy_until__lt=timezone.now() - PAGE_MEMORY).delete()


def _values_of(request: Request) -> list[object]:
    values: list[object] = []
    for field, texts in sorted(request.POST.lists()):
        if field not in (_TOKEN_FIELD, _DRAWING_FIELD):
            values.append([field, texts])
    for field, files in request.FILES.lists():
        for file in files:
            content = hashlib.sha256()
            for chunk in file.chunks():
                content.update(chunk)
            file.seek(0)
            values.append([field, file.name, content.hexdigest()])
    return values


def _digest(purpose: str, parts: object) -> bytes:
    return salted_hmac(f"sent forms: {purpose}", json.dumps(parts), algorithm="sha256").digest()
