from typing import Any

from allauth.account.adapter import DefaultAccountAdapter
from django.conf import settings
from django.http import HttpRequest

from accounts.jobs import MAIL_RESET
from accounts.links import site_address
from accounts.models import Person
from jobs.queueing import enqueue


class AccountAdapter(DefaultAccountAdapter):
    error_messages = DefaultAccountAdapter.error_messages | {
        "email_password_mismatch": "That email address and password do not match.",
        "too_many_login_attempts": "Too many failed attempts. Wait five minutes, then try again.",
    }

    def authenticate(self, request: HttpRequest, **credentials: Any) -> Any:
        return super().authenticate(request, **credentials) if settings.PASSWORDS else None

    def is_open_for_signup(self, request: HttpRequest) -> bool:
        return False

    def add_message(self, request: HttpRequest, level: int, message_template: str = "", *args: Any, **kw: Any) -> None:
        if not message_template.endswith(("logged_in.txt", "logged_out.txt")):  # The page itself shows as much.
            super().add_message(request, level, message_template, *args, **kw)

    def send_password_reset_mail(self, user: Person, email: str, context: dict[str, Any]) -> None:
        enqueue(MAIL_RESET, user.pk, person_id=user.pk, site=site_address(context["request"]))
