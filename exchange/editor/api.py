"""The API's routes for a study's prompt set."""

from dataclasses import replace
from typing import Any

from django.shortcuts import get_object_or_404
from ninja import Query, Router, Status
from ninja.pagination import paginate

from accounts.access import Request
from exchange.editor import adding, editing, erasing
from exchange.editor.content import Content, Turn
from exchange.editor.listing import Listing, described
from exchange.editor.schemas import PromptChanges, PromptIn, PromptOut
from exchange.editor.searching import MOST_CHARACTERS, Search, State, find_prompts
from studies.access import get_study_to_manage
from studies.files.bodies import json_or_form, read_body
from studies.files.receiving import received_files
from studies.models import Prompt
from studies.schemas import NO_NUL, Pages

router = Router(tags=["Prompts"])

_ALL = "/studies/{slug}/prompts"
_ONE = "/studies/{slug}/prompts/{int:id}"
_WORDS = Query("", max_length=MOST_CHARACTERS, pattern=NO_NUL)


@router.get(_ALL, response=list[PromptOut], url_name="prompts", summary="A study's prompts")
@paginate(Pages)
def list_prompts(request: Request, slug: str, q: str = _WORDS, topic: str = _WORDS, state: State | None = None) -> Any:
    """Earlier versions are listed only for a search by words (`q`), or if `state` asks for them."""
    study = get_study_to_manage(request.user, slug)
    return Listing(study, list(find_prompts(study, Search(q.strip(), topic, state or ""))))


@router.post(
    _ALL, response={201: PromptOut}, url_name="prompts", summary="Add a prompt", openapi_extra=json_or_form(PromptIn)
)
def add_prompt(request: Request, slug: str) -> Status:
    """409 if the study has it already."""
    study = get_study_to_manage(request.user, slug)
    body, uploads = read_body(request, PromptIn)
    draft = body.applied_to(editing.Draft(Content([])))
    first, *later = draft.content.turns
    with received_files(uploads, study=study, by=request.user) as files:
        content = replace(draft.content, turns=[Turn(first.text, files), *later])
        prompt = adding.add_prompt(study, content, topic=draft.topic, reference=draft.reference, by=request.user)
    return Status(201, get_object_or_404(described(study), pk=prompt.pk))


@router.get(_ONE, response=PromptOut, url_name="prompt", summary="One prompt")
def read_prompt(request: Request, slug: str, id: int) -> Prompt:
    return get_object_or_404(described(get_study_to_manage(request.user, slug)), pk=id)


@router.patch(_ONE, response=PromptOut, url_name="prompt", summary="Edit or retire a prompt")
def change_prompt(request: Request, slug: str, id: int, body: PromptChanges) -> Prompt:
    """Returns the version now in force, which has a new `id` if the text of a prompt with answers has changed."""
    study = get_study_to_manage(request.user, slug)
    prompt = editing.edit_prompt(study, id, body.applied_to, by=request.user)
    return get_object_or_404(described(study), pk=prompt.pk)


@router.delete(_ONE, response={204: None}, url_name="prompt", summary="Erase a prompt, and keep its votes")
def erase_prompt(request: Request, slug: str, id: int, versions: bool = True) -> Status:
    """For good, with its answers, files and comments, and unless `versions` is false, its other versions."""
    study = get_study_to_manage(request.user, slug)
    prompt = get_object_or_404(study.prompts.filter(is_private=False), pk=id)
    erasing.erase_prompts(study, [prompt.pk], with_versions=versions, by=request.user)
    return Status(204, None)
