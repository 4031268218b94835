"""What the box for a new task and the box for a follow-up share."""

from typing import Any
from uuid import uuid4

from django.core.exceptions import ValidationError
from django.http import HttpResponse

from jobs.refusals import Refusal
from studies.models import Endpoint, Study
from voting.tasks.attachments import MAX_FILE_KB
from voting.tasks.battles import MAX_MESSAGE_CHARACTERS

REFUSALS = (ValidationError, Refusal)


def reason_for(refusal: Exception) -> str:
    return " ".join(refusal.messages) if isinstance(refusal, ValidationError) else str(refusal)


def refuse_in_place(refusal: Exception) -> HttpResponse:
    """For htmx, which then leaves the box, its text and its file as they are."""
    return HttpResponse(reason_for(refusal), status=422, content_type="text/plain")


def composer_context(study: Study) -> dict[str, Any]:
    # Every provider in play, so that the list says nothing about one pair.
    providers = Endpoint.objects.filter(contestants__in=study.contestants.live()).values_list("name", flat=True)
    return {
        "key": uuid4(),
        "providers": sorted(set(providers)),
        "max_characters": MAX_MESSAGE_CHARACTERS,
        "max_file_kb": MAX_FILE_KB,
    }
