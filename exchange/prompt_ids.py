"""The `prompt_id` that a prompt goes by in files."""

import hashlib
from functools import cache
from typing import Any

from celery.signals import task_prerun
from django.conf import settings
from django.core.signals import request_started

from exchange.models import PromptIdSecret
from studies.live.keys import KeyUnavailable, decrypt, encrypt


def file_id(pk: int, external_id: str) -> str:
    """Its own id if it came with one; else one that says nothing of its text and that no other installation makes."""
    return external_id or "palate-" + hashlib.sha256(f"prompt:{pk}:{_secret()}".encode()).hexdigest()[:14]


def keep_ids(alias: str, *, old_secret: str) -> None:
    """For a backup that is restored under another secret key. One that has moved before keeps its first ids."""
    kept = PromptIdSecret.objects.using(alias)
    if any(_opened(token) for token in kept.values_list("encrypted_secret", flat=True)):
        return
    kept.all().delete()
    kept.create(encrypted_secret=encrypt(old_secret))


@cache
def _secret() -> str:
    token = PromptIdSecret.objects.values_list("encrypted_secret", flat=True).first()
    return _opened(token or "") or settings.SECRET_KEY


def _opened(token: str) -> str:
    try:
        return decrypt(token)
    except KeyUnavailable:
        return ""


def _forget_secret(**_: Any) -> None:
    """A backup can be restored while Palate runs, so each request and job reads it once."""
    _secret.cache_clear()


request_started.connect(_forget_secret)
task_prerun.connect(_forget_secret)
