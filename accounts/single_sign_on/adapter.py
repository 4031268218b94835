"""Who an OpenID Connect provider's word lets in."""

from typing import Any

from allauth.core.exceptions import ImmediateHttpResponse
from allauth.socialaccount.adapter import DefaultSocialAccountAdapter
from allauth.socialaccount.models import SocialLogin
from django.conf import settings
from django.core.exceptions import ValidationError
from django.http import HttpRequest

from accounts.join_links.joining import add_newcomer
from accounts.join_links.links import link_at
from accounts.models import JoinLink, Person
from accounts.people import add_person, hand_to_owner
from accounts.single_sign_on.claims import Identity, identity_of, personal_google_account
from accounts.single_sign_on.failures import EXPIRED, NotLetIn, cause_of, failure_page, turned_back


class SingleSignOnAdapter(DefaultSocialAccountAdapter):
    def pre_social_login(self, request: HttpRequest, sociallogin: SocialLogin) -> None:
        """Runs on every sign-in, so that narrowing the domains also shuts out people who are already linked."""
        try:
            identity = identity_of(sociallogin)
            if not sociallogin.is_existing:
                link = link_at(sociallogin.state.get("next") or "")
                sociallogin.connect(request, _person_for(identity, link=link))
        except NotLetIn as refusal:
            raise ImmediateHttpResponse(failure_page(request, refusal.cause, status=403)) from None

    def is_open_for_signup(self, request: HttpRequest, sociallogin: SocialLogin) -> bool:
        return False  # Whoever may join has been added above.

    def on_authentication_error(
        self,
        request: HttpRequest,
        provider: Any,
        error: str | None = None,
        exception: Exception | None = None,
        extra_context: dict[str, Any] | None = None,
    ) -> None:
        if exception:
            cause = cause_of(exception)
        elif "state" in (extra_context or {}):
            cause = turned_back(request)
        else:
            cause = EXPIRED
        raise ImmediateHttpResponse(failure_page(request, cause, status=401))


def _person_for(identity: Identity, *, link: JoinLink | None) -> Person:
    """`link` is the join link from which they set out, if any."""
    is_known = Person.objects.filter(email=identity.email).exists()
    if link and not is_known:
        _join_by(link, identity)
    elif not is_known and not settings.OIDC_DOMAINS:  # Anyone in the world may have an account at the provider.
        raise NotLetIn(
            f"{identity.email} has not been invited. Ask an admin to add you.",
            "The address has not been invited, and PALATE_OIDC_DOMAINS is not set.",
        )
    person, _ = add_person(email=identity.email)
    hand_to_owner(person)
    person.name = person.name or identity.name
    return person


def _join_by(link: JoinLink, identity: Identity) -> None:
    if link.domain and identity.is_personal_google_account:
        raise NotLetIn(*personal_google_account(identity.email))
    try:
        add_newcomer(link, email=identity.email, is_verified=True)
    except ValidationError as error:
        reason = error.messages[0]
        raise NotLetIn(reason, f"A join link refused the person: {reason}") from None
