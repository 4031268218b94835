"""Whose address a provider's claims prove. Providers spread them over the ID token and userinfo as they please."""

from dataclasses import dataclass
from typing import Any

from allauth.socialaccount.models import SocialLogin
from django.conf import settings
from django.core.exceptions import ValidationError

from accounts.people import clean_email
from accounts.single_sign_on.failures import Cause, NotLetIn

GOOGLE_ISSUERS = ("https://accounts.google.com", "accounts.google.com")
GMAIL_DOMAINS = ("gmail.com", "googlemail.com")
PERSONAL_MICROSOFT_TENANT = "9188040d-6c67-4c5b-b112-36a304b66dad"

Claims = dict[str, Any]


@dataclass(frozen=True)
class Identity:
    email: str
    name: str
    # Such an account keeps a work address, as verified, long after its holder has lost the mailbox.
    is_personal_google_account: bool


def identity_of(login: SocialLogin) -> Identity:
    """Raises `NotLetIn` unless the settings allow this address on this evidence."""
    token = login.account.extra_data.get("id_token") or {}
    userinfo = login.account.extra_data.get("userinfo") or {}
    if token and userinfo and str(token.get("sub")) != str(userinfo.get("sub")):
        raise NotLetIn(
            "Your sign-in provider gave conflicting answers about who you are. Tell an admin.",
            "The ID token and userinfo have different `sub` claims.",
        )
    email = _address(login, token)
    _check_domain(email, token)
    is_verified = any(address.verified for address in login.email_addresses)
    doubt = _entra_outsider(token) or _unverified(email, token, userinfo, is_verified=is_verified)
    if doubt and not settings.OIDC_TRUST_EMAIL:
        raise NotLetIn(*doubt)
    name = userinfo.get("name") or token.get("name")
    name = name.replace("\0", "")[:120] if isinstance(name, str) else ""
    return Identity(email, name, _is_personal_google_account(email, token))


def _address(login: SocialLogin, token: Claims) -> str:
    """Never `preferred_username` or `upn`, which only look like addresses."""
    given = login.email_addresses[0].email if login.email_addresses else token.get("email")
    try:
        return clean_email(str(given))
    except ValidationError:
        raise NotLetIn(
            "Your sign-in provider did not share your email address.",
            "Neither the ID token nor userinfo has a valid `email`. Give the account an address at the provider.",
        ) from None


def _check_domain(email: str, token: Claims) -> None:
    if not settings.OIDC_DOMAINS:
        return
    domain = email.rpartition("@")[2]
    if domain not in settings.OIDC_DOMAINS:
        raise NotLetIn(
            f"Addresses at {domain} are not allowed here. Sign in with your work account.",
            f"The domain {domain} is not in PALATE_OIDC_DOMAINS.",
        )
    if _is_personal_google_account(email, token):
        raise NotLetIn(*personal_google_account(email))
    workspace = str(token.get("hd") or "").lower()
    if workspace and workspace not in settings.OIDC_DOMAINS:
        raise NotLetIn(
            "This account belongs to another organisation. Sign in with your work account.",
            f"The `hd` claim names the Google Workspace {workspace[:253]!r}, which is not in PALATE_OIDC_DOMAINS.",
        )


def _entra_outsider(token: Claims) -> Cause | None:
    """The tenant does not control such an account's address."""
    if _is_entra_outsider(token):
        return Cause(
            "This is a guest’s or a personal Microsoft account. Sign in with your work account.",
            "The account is not a member of the Entra tenant, by its `acct`, `idp` or `tid` claim.",
        )
    return None


def _is_personal_google_account(email: str, token: Claims) -> bool:
    """Gmail is the exception, since there the account is the mailbox."""
    is_google = token.get("iss") in GOOGLE_ISSUERS
    is_gmail = email.rpartition("@")[2] in GMAIL_DOMAINS
    return is_google and not is_gmail and not token.get("hd")


def personal_google_account(email: str) -> Cause:
    return Cause(
        f"This is a personal Google account, though it bears the address {email}. Sign in with your work account.",
        "The ID token has no `hd` claim, so no Google Workspace manages the account.",
    )


def _is_entra_outsider(token: Claims) -> bool:
    tenant = token.get("tid")
    if not tenant or "xms_edov" not in token:  # Other providers have a `tid` and an `idp` of their own.
        return False
    if tenant == PERSONAL_MICROSOFT_TENANT:
        return True
    if "acct" in token:
        return str(token["acct"]) != "0"
    # `acct` comes only if the app asks for it. `idp` comes unasked, and names the account's home.
    home = token.get("idp")
    return bool(home) and str(tenant) not in str(home)


def _unverified(email: str, token: Claims, userinfo: Claims, *, is_verified: bool) -> Cause | None:
    """`is_verified` is allauth's reading, which is of userinfo alone. One denial outweighs any other claim."""
    reason = f"Your sign-in provider has not verified {email}."
    verdicts = _verdicts(email, token) + _verdicts(email, userinfo)
    for claim, is_true in verdicts:
        if not is_true:
            return Cause(reason, f"The provider sent `{claim}` as false. See docs/single-sign-on.md.")
    if verdicts or is_verified:
        return None
    return Cause(
        reason,
        "The provider sent neither `email_verified` nor `xms_edov` for the address. "
        "With Entra, add the optional claims `email` and `xms_edov` to the ID token.",
    )


def _verdicts(email: str, claims: Claims) -> list[tuple[str, bool]]:
    """Claims that stand beside another address say nothing about this one."""
    beside = str(claims.get("email") or email)
    if beside.strip().lower() != email:
        return []
    sent = [name for name in ("email_verified", "xms_edov") if claims.get(name) is not None]
    return [(name, _is_true(claims[name])) for name in sent]


def _is_true(value: object) -> bool:
    return str(value).lower() in ("true", "1")  # Some providers send booleans as text.
