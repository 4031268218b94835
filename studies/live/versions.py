"""Editing a live model. Votes belong to the model as it was, so some edits make a new version."""

import re
from copy import copy
from itertools import count
from typing import Any

from django.db import transaction
from django.db.models import Q

from accounts import audit
from accounts.models import Person
from studies.contestants import add_contestant, save_as, set_retired
from studies.live.checks import CREDENTIAL, check_live_model
from studies.live.keys import KeyUnavailable, headers_of
from studies.models import USABLE_STATUSES, Contestant, LiveModel, Status, name_key

_SHAPING = ("model_id", "system_prompt", "settings", "extra_body")
INHERITED = (*_SHAPING, "endpoint", "encrypted_headers", "input_price", "output_price", "unopened_reasoning", "owner")


def has_answers(contestant: Contestant) -> bool:
    """Failures do not count, so that a mistyped model id can simply be corrected. An answer under way does."""
    written = contestant.answers.filter(Q(usable_turns__gt=0) | Q(status=Status.PENDING))
    return written.exists() or contestant.calls.filter(status__in=USABLE_STATUSES).exists()


@transaction.atomic
def edit_live_model(
    contestant: Contestant, name: str, *, by: Person | None, keep_both: bool = False, **changes: Any
) -> Contestant:
    """Returns the contestant as edited, or its new version. With `keep_both`, the two versions compete."""
    edited = copy(contestant)
    for field, value in changes.items():
        setattr(edited, field, value)
    check_live_model(edited.live_model)
    is_another = _behaviour(edited.live_model) != _behaviour(contestant.live_model)
    if is_another and (keep_both or has_answers(contestant)):
        renamed = name_key(name) != contestant.key
        edited = add_version(contestant, name if renamed else "", keep_both=keep_both, **changes)
    else:
        save_as(edited, name)
    action = "model changed" if edited.pk == contestant.pk else "model version added"
    audit.record(action, by=by, detail=f"{edited} in {edited.study.slug}, at {edited.endpoint}")
    return edited


def add_version(contestant: Contestant, name: str = "", *, keep_both: bool = False, **changes: Any) -> Contestant:
    fields = {field: getattr(contestant, field) for field in INHERITED} | changes
    version = add_contestant(contestant.study, name or next_name(contestant), previous_version=contestant, **fields)
    if not keep_both:
        set_retired(contestant, True)
    return version


def next_name(contestant: Contestant) -> str:
    stem = re.sub(r" \(v\d+\)$", "", contestant.name)[:190]
    names = (f"{stem} (v{number})" for number in count(2))
    return next(name for name in names if not contestant.study.contestants.filter(key=name_key(name)).exists())


def _behaviour(model: LiveModel) -> list[Any]:
    """All that could change an answer. A header that carries a credential is a key like any other."""
    try:
        headers = headers_of(model)
    except KeyUnavailable:
        headers = {}
    shaping_headers = {name.lower(): text for name, text in headers.items() if not CREDENTIAL.search(name)}
    shaping_fields = [getattr(model, field) for field in _SHAPING]
    return [model.endpoint.base_url.rstrip("/"), shaping_headers, *shaping_fields]
