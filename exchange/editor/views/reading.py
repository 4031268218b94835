"""Looking through a study's prompts."""

from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, render

from accounts.access import Request
from exchange.editor.advice import check_readiness, warning_about_pictures
from exchange.editor.listing import Listing, described
from exchange.editor.searching import Search, State, find_prompts
from exchange.editor.versions import Chains
from studies.access import get_study_to_manage
from voting.models import TOPIC_OF_PROMPT

PROMPTS_A_PAGE = 50


def browse(request: Request, slug: str) -> HttpResponse:
    study = get_study_to_manage(request.user, slug)
    search = Search.from_fields(request.GET)
    places = find_prompts(study, search)
    page = Paginator(list(places), PROMPTS_A_PAGE).get_page(request.GET.get("page"))
    topic_ids = study.prompts.shared().values(topic_pk=TOPIC_OF_PROMPT)
    context = {
        "study": study,
        "search": search,
        "is_filtered": search != Search(),
        "states": State.choices,
        "page": page,
        "rows": [(prompt, places[prompt.pk]) for prompt in Listing(study, list(page))[:]],
        "labels": study.topics.filter(pk__in=topic_ids),
        "readiness": check_readiness(study),
    }
    return render(request, "exchange/editor/prompts.html", context)


def read(request: Request, slug: str, pk: int) -> HttpResponse:
    study = get_study_to_manage(request.user, slug)
    if study.prompts.filter(pk=pk, author=None).exclude(erased_at=None).exists():
        return render(request, "exchange/editor/erased.html", {"study": study, "pk": pk})
    prompt = get_object_or_404(described(study), pk=pk)
    answers = prompt.answers.filter(contestant__owner=None).select_related("contestant").prefetch_related("replies")
    context = {
        "study": study,
        "prompt": prompt,
        "context": prompt.conversation(0).messages,
        "turns": [(text, prompt.files_of(number)) for number, text in enumerate(prompt.turns, start=1)],
        "answers": answers.order_by("contestant__position"),
        "versions": Chains(study).versions_of(pk),
        "has_live_model": study.contestants.live().exists(),
        "lacks_picture_models": prompt.has_pictures and bool(warning_about_pictures(study)),
    }
    return render(request, "exchange/editor/prompt.html", context)
