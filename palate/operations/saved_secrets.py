"""The keys, headers and webhook addresses that are stored encrypted under the installation's secret key."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from django.apps import apps
from django.core.cache import cache
from django.db import DEFAULT_DB_ALIAS
from django.db.models import QuerySet
from django.utils.crypto import salted_hmac

from exchange.models import PromptIdSecret
from studies.live.keys import KeyUnavailable, decrypt, encrypt

KNOWN_KEYS = "known-secret-keys"


def note_secret_key() -> bool:
    """Whether the key is new to a database that has been used with another. True only once for each key."""
    known = cache.get(KNOWN_KEYS, [])
    fingerprint = salted_hmac(KNOWN_KEYS, "", algorithm="sha256").hexdigest()[:16]
    if fingerprint in known:
        return False
    cache.set(KNOWN_KEYS, [*known, fingerprint], timeout=None)
    return bool(known)


def encrypt_again(alias: str, *, old_secret: str) -> None:
    for row, field, token in _saved(alias):
        with suppress(KeyUnavailable):  # It was unreadable before the backup, too.
            row.update(**{field: encrypt(decrypt(token, secret=old_secret))})


def unreadable_warning() -> str:
    """Empty if the secret key opens everything that an admin has saved."""
    entered = [token for row, _, token in _saved(DEFAULT_DB_ALIAS) if row.model is not PromptIdSecret]
    unreadable = sum(not _opens(token) for token in entered)
    if not unreadable:
        return ""
    return (
        f"The secret key has changed. Saved API keys, headers and webhook addresses that it cannot open: {unreadable}. "
        "Put the earlier key back, or enter them again."
    )


def _opens(token: str) -> bool:
    try:
        decrypt(token)
    except KeyUnavailable:
        return False
    return True


def _saved(alias: str) -> Iterator[tuple[QuerySet[Any], str, str]]:
    """Each encrypted value, after its row and the name of its column."""
    for model in apps.get_models():
        rows = model._base_manager.using(alias)
        fields = [each.name for each in model._meta.concrete_fields if each.name.startswith("encrypted_")]
        for field in fields:
            for pk, token in list(rows.exclude(**{field: ""}).values_list("pk", field)):
                yield rows.filter(pk=pk), field, token
