"""Who an OpenID Connect provider's word lets in."""

from typing import Any, NoReturn

from allauth.core.exceptions import ImmediateHttpResponse
from allauth.socialaccount.adapter import DefaultSocialAccountAdapter
from allauth.socialaccount.models import SocialLogin
from django.conf import settings
from django.core.exceptions import ValidationError
from django.http import HttpRequest
from django.shortcuts import render

from accounts.join_links.joining import add_newcomer
from accounts.join_links.links import link_at
from accounts.models import JoinLink, Person
from accounts.people import add_person, clean_email, hand_to_owner


class SingleSignOnAdapter(DefaultSocialAccountAdapter):
    def pre_social_login(self, request: HttpRequest, sociallogin: SocialLogin) -> None:
        """Runs on every sign-in, so that narrowing the domains also shuts out people who are already linked."""
        try:
            email = _checked_email(sociallogin)
            if not sociallogin.is_existing:
                link = link_at(sociallogin.state.get("next") or "")
                person = _person_for(email, name=_claims(sociallogin).get("name"), link=link)
                sociallogin.connect(request, person)
        except ValidationError as error:
            _refuse(request, error.messages[0])

    def is_open_for_signup(self, request: HttpRequest, sociallogin: SocialLogin) -> bool:
        return False  # Whoever may join has been added above.


def _checked_email(sociallogin: SocialLogin) -> str:
    if not sociallogin.email_addresses:
        raise ValidationError("Your sign-in provider did not share your email address.")
    address = sociallogin.email_addresses[0]
    email = clean_email(address.email)
    if not (address.verified or settings.OIDC_TRUST_EMAIL):
        raise ValidationError(f"Your sign-in provider has not verified {email}.")
    domain = email.rpartition("@")[2]
    if settings.OIDC_DOMAINS and domain not in settings.OIDC_DOMAINS:
        raise ValidationError(f"Addresses at {domain} are not allowed here. Sign in with your work account.")
    return email


def _person_for(email: str, *, name: object, link: JoinLink | None) -> Person:
    """`link` is the join link from which they set out, if any."""
    if link and not Person.objects.filter(email=email).exists():
        add_newcomer(link, email=email, is_verified=True)
    # With no list of domains, anyone in the world may have an account at the provider.
    if not settings.OIDC_DOMAINS and not Person.objects.filter(email=email).exists():
        raise ValidationError(f"{email} has not been invited. Ask an admin to add you.")
    person, _ = add_person(email=email)
    hand_to_owner(person)
    if not person.name and isinstance(name, str):
        person.name = name.replace("\0", "")[:120]
    return person


def _claims(sociallogin: SocialLogin) -> dict[str, Any]:
    found = sociallogin.account.extra_data
    return found.get("userinfo") or found.get("id_token") or {}


def _refuse(request: HttpRequest, reason: str) -> NoReturn:
    raise ImmediateHttpResponse(
        render(request, "socialaccount/authentication_error.html", {"reason": reason}, status=403)
    )
