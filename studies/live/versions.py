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
from studies.live.keys import KeyUnavailable, headers_of, unless_same
from studies.locks import share_study
from studies.models import TOKEN_PRICES, USABLE_STATUSES, Contestant, LiveModel, Status, name_key

_SHAPING = ("model_id", "system_prompt", "settings", "extra_body")
_PRICES = (*TOKEN_PRICES, "seat_price")
INHERITED = (*_SHAPING, *_PRICES, "endpoint", "encrypted_headers", "unopened_reasoning", "accepts_images", "owner")


def has_answers(contestant: Contestant) -> bool:
    """Failures do not count, so that a mistyped model id can simply be corrected. An answer under way does."""
    written = contestant.answers.filter(Q(usable_turns__gt=0) | Q(status=Status.PENDING))
    return written.exists() or contestant.calls.filter(status__in=USABLE_STATUSES).exists() or _was_tested(contestant)


def _was_tested(contestant: Contestant) -> bool:
    """In a person's blind test, a copy of a steered model answers for it, and may yet after a failure."""
    if contestant.owner_id:
        return False
    alike = {field: getattr(contestant, field) for field in (*_SHAPING, "endpoint_id")}
    return contestant.study.contestants.exclude(owner=None).filter(**alike).exists()


@transaction.atomic
def edit_live_model(
    contestant: Contestant,
    name: str,
    *,
    by: Person | None,
    keep_both: bool = False,
    newest_seen: int | None = None,
    **changes: Any,
) -> Contestant:
    """Returns the contestant as edited, or its new version. With `keep_both`, the two versions compete.

    `newest_seen` is what `newest_version` gave when the form was drawn. A form from before a version was made, as
    after Back, corrects that version: another one would be paid for too.
    """
    share_study(contestant.study_id)
    contestant.refresh_from_db(from_queryset=Contestant.objects.select_for_update(no_key=True))
    edited = copy(contestant)
    for field, value in changes.items():
        setattr(edited, field, value)
    edited.encrypted_headers = unless_same(edited.encrypted_headers, contestant.encrypted_headers)
    check_live_model(edited.live_model)
    is_another = _behaviour(edited.live_model) != _behaviour(contestant.live_model)
    new_name = name if name_key(name) != contestant.key else ""
    meant = _version_meant(contestant, edited, keep_both=keep_both, newest_seen=newest_seen)
    # Retiring it would take it out of a closed study's decision.
    stays = keep_both or not (contestant.study.is_open or contestant.retired_at)
    if meant and is_another:
        set_retired(contestant, not stays, by=by)
        return edit_live_model(meant, new_name or meant.name, by=by, **changes)
    if meant:  # The change that made it has been taken back.
        set_retired(meant, True, by=by)
        set_retired(edited, False, by=by)
    if is_another and (keep_both or has_answers(contestant)):
        edited = add_version(contestant, new_name, keep_both=stays, by=by, **changes)
    elif name == contestant.name and edited.live_model == contestant.live_model:
        return edited
    else:
        save_as(edited, name)
    action = "model changed" if edited.pk == contestant.pk else "model version added"
    audit.record(action, by=by, detail=f"{edited} in {edited.study.slug}, at {edited.endpoint}")
    return edited


def newest_version(contestant: Contestant) -> int:
    """The id of the last version that was made from it, or else its own."""
    return [contestant, *_later_versions(contestant)][-1].pk


def version_made_since(contestant: Contestant, newest_seen: int) -> Contestant | None:
    """The last version in play that a form has not seen."""
    in_play = [version for version in _later_versions(contestant) if not version.retired_at]
    unseen = [version for version in in_play if version.pk > newest_seen]
    return unseen[-1] if unseen else None


def _later_versions(contestant: Contestant) -> list[Contestant]:
    """Oldest first."""
    line = {contestant.pk: contestant}
    for other in contestant.study.contestants.shared().filter(pk__gt=contestant.pk).order_by("pk"):
        if other.previous_version_id in line:
            line[other.pk] = other
    del line[contestant.pk]
    return list(line.values())


def _version_meant(
    contestant: Contestant, edited: Contestant, *, keep_both: bool, newest_seen: int | None
) -> Contestant | None:
    """The later version in play that this edit repeats or corrects, if there is one."""
    wanted = _behaviour(edited.live_model)
    is_another = wanted != _behaviour(contestant.live_model)
    in_play = [version for version in _later_versions(contestant) if not version.retired_at]
    for version in in_play:
        if is_another and _behaviour(version.live_model) == wanted:
            return version
    if not contestant.retired_at and (keep_both or not is_another or newest_seen is None):
        return None  # It competes with its versions, and one more may join them.
    if newest_seen is None and not is_another:
        return None  # A script renames or prices the retired model.
    return version_made_since(contestant, newest_seen or 0)


def add_version(
    contestant: Contestant, name: str = "", *, keep_both: bool = False, by: Person | None = None, **changes: Any
) -> Contestant:
    fields = {field: getattr(contestant, field) for field in INHERITED} | changes
    version = add_contestant(contestant.study, name or next_name(contestant), previous_version=contestant, **fields)
    if not keep_both:
        set_retired(contestant, True, by=by)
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
