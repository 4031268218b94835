"""What the box for a new task and the box for a follow-up share."""

from typing import Any
from uuid import uuid4

from django.core.exceptions import ValidationError
from django.http import HttpResponse

from jobs.refusals import Refusal
from studies.models import Endpoint, Prompt, Study
from voting.tasks.forms import MessageForm
from voting.tasks.messages import MAX_MESSAGE_CHARACTERS
from voting.tasks.pictures import obstacle_to_pictures

REFUSALS = (ValidationError, Refusal)


def reason_for(refusal: Exception) -> str:
    return " ".join(refusal.messages) if isinstance(refusal, ValidationError) else str(refusal)


def refuse_in_place(refusal: Exception) -> HttpResponse:
    """For htmx, which then leaves the box, its text and its files as they are."""
    return HttpResponse(reason_for(refusal), status=422, content_type="text/plain")


def handed_back(form: MessageForm, refusal: Exception) -> dict[str, Any]:
    """For a browser without scripts, which needs the box filled again."""
    typed = {name: form.data.get(name, "") for name in ("prompt", "system", "tools")}
    return {"refused": reason_for(refusal), "typed": typed, "files": form.picked.files}


def composer_context(study: Study, ongoing: Prompt | None = None) -> dict[str, Any]:
    # Every provider in play, so that the list says nothing about one pair.
    providers = Endpoint.objects.filter(contestants__in=study.contestants.live()).values_list("name", flat=True)
    return {
        "key": uuid4(),
        "providers": sorted(set(providers)),
        "max_characters": MAX_MESSAGE_CHARACTERS,
        "no_pictures": obstacle_to_pictures(study, ongoing),
    }
