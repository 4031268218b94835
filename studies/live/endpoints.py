"""Adding live models, and looking after the endpoints that serve them."""

from collections.abc import Mapping
from contextlib import suppress
from itertools import count
from typing import Any
from urllib.parse import urlsplit

from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import ProtectedError

from accounts import audit
from accounts.models import Person
from providers.presets import PRESETS, is_ollama
from studies.contestants import add_contestant, set_retired
from studies.live.checks import MAX_CONCURRENCY, check_base_url, check_headers, check_key, check_live_model
from studies.live.keys import KeyUnavailable, decrypt, encrypt, encrypt_headers
from studies.live.versions import add_version, has_answers
from studies.models import Contestant, Endpoint, LiveModel, Study


@transaction.atomic
def add_live_model(
    study: Study,
    name: str,
    *,
    base_url: str,
    model_id: str,
    key: str = "",
    key_env: str = "",
    preset: str = "",
    by: Person | None = None,
    **contestant_fields: Any,
) -> Contestant:
    """Makes no call. With no `preset`, the URL decides. Raises ValidationError, and then stores nothing.

    The other fields are `system_prompt`, `settings`, `extra_body`, `headers`, `input_price`, `output_price`,
    `cached_input_price` and `accepts_images`.
    """
    draft = draft_endpoint(base_url, key=key, key_env=key_env, preset=preset, by=by)
    endpoint = keep_endpoint(draft, by=by)
    return add_model_at(endpoint, study, name, model_id=model_id, by=by, **contestant_fields)


@transaction.atomic
def add_model_at(
    endpoint: Endpoint,
    study: Study,
    name: str,
    *,
    model_id: str,
    by: Person | None,
    headers: Mapping[str, str] | None = None,
    **fields: Any,
) -> Contestant:
    headers = headers or {}
    check_headers(headers)
    fields |= {"endpoint": endpoint, "model_id": model_id.strip(), "encrypted_headers": encrypt_headers(headers)}
    check_live_model(LiveModel(**fields))
    contestant = add_contestant(study, name, **fields)
    audit.record("model added", by=by, detail=f"{contestant} in {study.slug}, at {endpoint}")
    return contestant


def draft_endpoint(base_url: str, *, key: str, key_env: str, preset: str, by: Person | None) -> Endpoint:
    """Checked but not saved, so that it can be tested first."""
    base_url = base_url.strip()
    key = key.strip()
    key_env = key_env.strip()
    check_base_url(base_url)
    check_key(key, key_env, trusted=by is None)
    preset = preset or _preset_for(base_url)
    if preset not in PRESETS:
        raise ValidationError(f"There is no preset '{preset[:40]}'. The presets are {', '.join(PRESETS)}.")
    return Endpoint(
        preset=preset,
        base_url=base_url,
        encrypted_key=encrypt(key),
        key_env=key_env,
        concurrency=PRESETS["ollama" if is_ollama(preset, base_url) else preset].concurrency,
    )


def _preset_for(base_url: str) -> str:
    """Hosted providers are known by their domain; a local server could be anything."""
    host = urlsplit(base_url).hostname or ""
    for name, preset in PRESETS.items():
        domain = urlsplit(preset.base_url).netloc.removeprefix("<resource>.")
        if preset.needs_key and f".{host}".endswith(f".{domain}"):
            return name
    return "custom"


def keep_endpoint(draft: Endpoint, *, by: Person | None) -> Endpoint:
    """Save the draft, unless an identical endpoint exists: its models then share one key and one limit."""
    for endpoint in Endpoint.objects.filter(preset=draft.preset, key_env=draft.key_env):
        with suppress(KeyUnavailable):
            if same_address(endpoint, draft) and decrypt(endpoint.encrypted_key) == decrypt(draft.encrypted_key):
                return endpoint
    preset = PRESETS[draft.preset]
    draft.name = _free_name(preset.label if preset.needs_key else urlsplit(draft.base_url).netloc)
    draft.save()
    audit.record("endpoint added", by=by, detail=f"{draft} at {draft.base_url}")
    return draft


def same_address(one: Endpoint, other: Endpoint) -> bool:
    return one.base_url.rstrip("/") == other.base_url.rstrip("/")


def _free_name(wanted: str) -> str:
    stem = wanted[:190]
    names = (stem if number == 1 else f"{stem} {number}" for number in count(1))
    return next(name for name in names if not Endpoint.objects.filter(name=name).exists())


def edited_endpoint(
    endpoint: Endpoint, *, base_url: str, key: str, key_env: str, no_key: bool, by: Person | None, **fields: Any
) -> Endpoint:
    """An unsaved copy with these changes. The present key carries over only if the address stays the same."""
    draft = draft_endpoint(base_url, key=key, key_env=key_env, preset=endpoint.preset, by=by)
    if not (draft.encrypted_key or draft.key_env or no_key):
        if (endpoint.encrypted_key or endpoint.key_env) and not same_address(endpoint, draft):
            raise ValidationError(
                "The address has changed, so enter the key, or its environment variable, again. "
                "Palate never sends a saved key to a new address."
            )
        draft.encrypted_key = endpoint.encrypted_key
        draft.key_env = endpoint.key_env
    draft.pk = endpoint.pk
    draft.name = endpoint.name
    draft.concurrency = endpoint.concurrency
    for field, value in fields.items():
        setattr(draft, field, value)
    return draft


@transaction.atomic
def save_endpoint(edited: Endpoint, *, by: Person | None) -> list[Contestant]:
    """For a new address, get `edited` from `edited_endpoint`. Returns the versions that the move has made."""
    if not 1 <= edited.concurrency <= MAX_CONCURRENCY:
        raise ValidationError(f"An endpoint can take 1 to {MAX_CONCURRENCY} calls at once.")
    before = Endpoint.objects.select_for_update(no_key=True).get(pk=edited.pk)
    edited.save()
    fields = {"name": "name", "base_url": "address", "encrypted_key": "key", "key_env": "key", "concurrency": "limit"}
    changed = {label for field, label in fields.items() if getattr(before, field) != getattr(edited, field)}
    if changed:
        listed = ", ".join(sorted(changed))
        audit.record("endpoint changed", by=by, detail=f"{edited} at {edited.base_url}: {listed}")
    return [] if same_address(before, edited) else _move_models(before, edited, by=by)


def _move_models(before: Endpoint, moved: Endpoint, *, by: Person | None) -> list[Contestant]:
    """Models with answers stay on record at the old address. No header follows: it could be a key."""
    answered = [contestant for contestant in moved.contestants.select_related("study") if has_answers(contestant)]
    if answered:
        name = _free_name(f"{before.name[:170]} (old address)")
        old = Endpoint.objects.create(name=name, preset=before.preset, base_url=before.base_url)
        Contestant.objects.filter(pk__in=[contestant.pk for contestant in answered]).update(endpoint=old)
    moved.contestants.update(encrypted_headers="")
    versions = []
    for contestant in answered:
        if contestant.retired_at:
            continue
        if contestant.study.is_open:
            versions.append(add_version(contestant, by=by, endpoint=moved, encrypted_headers=""))
        else:  # Retiring it would take it out of the study's decision.
            Contestant.objects.filter(pk=contestant.pk).update(moves_to=moved)
    return versions


@transaction.atomic
def follow_moved_endpoints(study: Study, *, by: Person | None) -> None:
    """For a study that reopens, so that nobody's task goes to an address that was given up while it was closed."""
    for contestant in study.contestants.filter(retired_at=None).exclude(moves_to=None):
        _follow(contestant, by=by)
    study.contestants.update(moves_to=None)


def _follow(contestant: Contestant, *, by: Person | None) -> None:
    moved = contestant.moves_to
    assert contestant.endpoint is not None
    assert moved is not None
    if same_address(contestant.endpoint, moved):  # It has moved back since.
        Contestant.objects.filter(pk=contestant.pk).update(endpoint=moved)
        return
    if not moved.contestants.filter(previous_version=contestant).exists():
        with suppress(ValidationError):  # A study that is full of models must still reopen.
            add_version(contestant, by=by, endpoint=moved, encrypted_headers="")
    set_retired(contestant, True, by=by)


@transaction.atomic
def remove_endpoint(endpoint: Endpoint, *, by: Person | None) -> None:
    try:
        endpoint.delete()
    except ProtectedError:
        raise ValidationError(f"{endpoint} is still used by a model. You can remove its key instead.") from None
    audit.record("endpoint removed", by=by, detail=f"{endpoint} at {endpoint.base_url}")
