"""Keeping a request that has gone through the gateway, for a person who has asked for that."""

from collections.abc import Mapping
from typing import Any

from django.db import transaction
from django.db.models import Q
from django.utils import timezone
from django.utils.text import Truncator

from gateway.kept.chores import is_chore, is_small_talk
from gateway.kept.models import KeptPicture, KeptRequest, KeptRequestQuerySet
from gateway.kept.reading import ChatRequest, LeftOut, read_request
from gateway.kept.threads import marks_of
from gateway.kept.wrappers import unwrap
from gateway.models import Preferences
from studies.locks import share_study

MOST_KEPT = 20  # For each person and study. The oldest give way.
EXCERPT_CHARACTERS = 300
OPENING_CHARACTERS = 90


def keep_request(
    *, person_id: int, study_id: int, model_id: int, body: dict[str, Any], headers: Mapping[str, str]
) -> None:
    """`body` is the client's, and may have any shape around its list of messages. `model_id` has answered it."""
    request = _worth_keeping(body, headers)
    marks = marks_of(body["messages"])
    if not marks:
        return
    with transaction.atomic():
        if not _lock_if_keeping(person_id, study_id):
            return
        theirs = KeptRequest.objects.filter(person=person_id, study=study_id).on_offer()
        same = theirs.select_for_update().only("answered_by").filter(mark=marks[-1]).first()
        kept = same or KeptRequest(person_id=person_id, study_id=study_id)
        kept.answered_by = sorted({*kept.answered_by, model_id})
        if request:
            _store(kept, request, marks)
            _make_room(theirs.exclude(pk=kept.pk), marks)
        elif same:  # After a tool's result, another model may have written the answer that was read.
            same.save(update_fields=["answered_by"])


def _worth_keeping(body: dict[str, Any], headers: Mapping[str, str]) -> ChatRequest | None:
    try:
        request = read_request(body)
    except LeftOut:
        return None
    return None if is_chore(request, body, headers) else request


def _lock_if_keeping(person_id: int, study_id: int) -> bool:
    """Whoever switches off, anonymises or deletes the study now waits, and then deletes this request too."""
    share_study(study_id)
    switched_on = Preferences.objects.filter(
        person=person_id, study=study_id, keeps_requests=True, person__is_active=True, study__deleted_at=None
    )
    return switched_on.select_for_update(of=["self"]).values_list("pk").first() is not None


def _store(kept: KeptRequest, request: ChatRequest, marks: list[str]) -> None:
    kept.sent_at = timezone.now()
    kept.mark = marks[-1]
    kept.previous_mark = marks[-2] if len(marks) > 1 else ""
    kept.excerpt = _shortened(request.text, EXCERPT_CHARACTERS)
    kept.opening = _shortened(_opening_of(request), OPENING_CHARACTERS)
    kept.earlier_count = len(request.earlier)
    kept.picture_count = len(request.pictures)
    kept.tool_count = len(request.tools)
    kept.text = request.text
    kept.system = request.whole_system
    kept.earlier = request.earlier
    kept.tools = request.tools
    kept.save()
    kept.pictures.all().delete()
    for picture in request.pictures:
        KeptPicture.objects.create(request=kept, media_type=picture.media_type, content=picture.data)


def _opening_of(request: ChatRequest) -> str:
    asked = (unwrap(message["content"])[1] for message in request.earlier if message["role"] == "user")
    return next((words for words in asked if not is_small_talk(words)), "")


def _shortened(text: str, characters: int) -> str:
    return Truncator(" ".join(text.split())).chars(characters)


def _make_room(others: KeptRequestQuerySet, marks: list[str]) -> None:
    """The conversation's earlier messages go, with those that were edited away. The minute's sweep scrubs the log."""
    earlier = marks[:-1]
    is_replaced = Q(mark__in=earlier) | Q(previous_mark__in=earlier)
    replaced = list(others.select_for_update().filter(is_replaced).values_list("pk", flat=True))
    oldest = list(others.exclude(pk__in=replaced).values_list("pk", flat=True)[MOST_KEPT - 1 :])
    others.filter(pk__in=replaced + oldest).only("pk").delete()
