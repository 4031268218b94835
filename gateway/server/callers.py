"""Who is asking: the holder of a token, or the person whom a shared chat server names."""

from base64 import b64decode
from contextlib import suppress
from dataclasses import dataclass
from urllib.parse import unquote

from starlette.datastructures import Headers

from accounts.models import ApiToken, Person
from accounts.tokens import find_token
from gateway.server.errors import GatewayError
from providers.faults import storable

PERSON_HEADERS = ("X-Palate-User", "X-OpenWebUI-User-Email")


@dataclass(frozen=True)
class Caller:
    token: ApiToken
    person: Person | None  # None if a shared server has named nobody, as when it lists the models.

    @property
    def owns_the_account(self) -> bool:
        """Anyone may have typed an unverified address, and must neither read nor steer its real owner's chats."""
        is_named = self.token.scope == ApiToken.Scope.SERVICE
        return self.person is not None and not (is_named and self.person.is_unverified)

    def require_person(self) -> Person:
        if self.person:
            return self.person
        raise GatewayError(
            400,
            "person_not_named",
            "With a service token, each request must name a person by address, in the header X-Palate-User or "
            "X-OpenWebUI-User-Email. In Open WebUI, set ENABLE_FORWARD_USER_INFO_HEADERS=true.",
        )


def identify(headers: Headers, *, to_list_models: bool = False) -> Caller:
    scheme, _, secret = headers.get("authorization", "").partition(" ")
    token = find_token(secret.strip()) if scheme.lower() == "bearer" else None
    if not token:
        message = "The API key is not a valid Palate token. Make one in Palate, under Account, API tokens."
        raise GatewayError(401, "invalid_api_key", message, headers={"WWW-Authenticate": "Bearer"})
    if token.scope != ApiToken.Scope.SERVICE:
        return Caller(token, token.person)
    # Open WebUI keeps one list for everyone, so one person's would take the others' studies away.
    if to_list_models and any(name.startswith("x-openwebui-") for name in headers):
        return Caller(token, None)
    return Caller(token, _named_person(headers))


def _named_person(headers: Headers) -> Person | None:
    values = [value for name in PERSON_HEADERS for value in headers.getlist(name)]
    # LibreChat leaves its placeholder in when it asks for nobody in particular.
    addresses = {_as_typed(value) for value in values if value.strip() and not value.startswith("{{")}
    if not addresses:
        return None
    if len(addresses) > 1:
        raise GatewayError(400, "several_people_named", "The request's headers name more than one person.")
    address = addresses.pop()
    person = Person.objects.filter(email=address, is_active=True).first()
    if not person:
        message = f"Palate has no active account for {address[:254]}. An admin can add one under People."
        raise GatewayError(403, "unknown_person", message)
    return person


def _as_typed(value: str) -> str:
    """A domain beyond ASCII comes in base64 from LibreChat, and as UTF-8 or percent-encoded from Open WebUI."""
    with suppress(ValueError):
        sent = b64decode(value.removeprefix("b64:")) if value.startswith("b64:") else value.encode("latin-1")
        value = sent.decode()
    mailbox, at, domain = value.rpartition("@")
    return storable(mailbox + at + unquote(domain)).strip().lower()
