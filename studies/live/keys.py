"""Keys and headers at rest: encrypted with a key derived from the installation's secret."""

import base64
import hashlib
import json
import os
import re
from collections.abc import Mapping

from cryptography.fernet import Fernet, InvalidToken
from django.conf import settings

from jobs.refusals import Refusal
from studies.models import Endpoint, LiveModel

# Variables that hold, or can hold, the installation's own secrets.
OWN_VARIABLES = re.compile(
    r"PALATE_\w*(SECRET|PASSWORD|URL)\w*|(DATABASE|REDIS|POSTGRES|DJANGO|CELERY)_\w+|PG[A-Z]+|\w+_PROXY", re.IGNORECASE
)


class KeyUnavailable(Refusal):
    """A key or saved headers cannot be read, or must not be sent."""


def _cipher(secret: str = "") -> Fernet:
    material = f"endpoint keys:{secret or settings.SECRET_KEY}"
    digest = hashlib.sha256(material.encode()).digest()
    return Fernet(base64.urlsafe_b64encode(digest))


def encrypt(text: str) -> str:
    return _cipher().encrypt(text.encode()).decode() if text else ""


def decrypt(token: str, *, secret: str = "") -> str:
    """`secret` is that of another installation. Name a column `encrypted_...`, and a restore carries it over."""
    try:
        return _cipher(secret).decrypt(token).decode() if token else ""
    except InvalidToken:
        raise KeyUnavailable("Palate's secret key has changed since this key was saved. Enter it again.") from None


def unless_same(new: str, saved: str) -> str:
    """`saved`, if both hold the same text: it never encrypts alike twice, and would look like a change."""
    try:
        return saved if decrypt(new) == decrypt(saved) else new
    except KeyUnavailable:
        return new


def key_of(endpoint: Endpoint) -> str:
    if not endpoint.key_env:
        return decrypt(endpoint.encrypted_key)
    key = os.environ.get(endpoint.key_env, "").strip()
    if not key:
        raise KeyUnavailable(f"The environment variable {endpoint.key_env} is not set where Palate runs.")
    if OWN_VARIABLES.fullmatch(endpoint.key_env) or key in _own_secrets():
        raise KeyUnavailable(f"{endpoint.key_env} holds one of Palate's own secrets, which are never sent anywhere.")
    return key


def _own_secrets() -> set[object]:
    """A deployment may hold these under a second name too."""
    return {settings.SECRET_KEY, settings.BROKER_URL, settings.DATABASES["default"].get("PASSWORD")}


def encrypt_headers(headers: Mapping[str, str]) -> str:
    return encrypt(json.dumps(headers)) if headers else ""


def headers_of(model: LiveModel) -> dict[str, str]:
    return json.loads(decrypt(model.encrypted_headers) or "{}")
