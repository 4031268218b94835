"""Looking through a study's prompts. Private tasks are not among them."""

from django.core.paginator import Paginator
from django.db.models import Count, Q, QuerySet
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, render

from accounts.access import Request
from studies.access import get_study_to_manage
from studies.models import Answer, Prompt, Study


def _shared(study: Study) -> QuerySet[Prompt]:
    return study.prompts.filter(is_private=False, erased_at=None).select_related("topic")


def _search_term(request: Request, name: str) -> str:
    return request.GET.get(name, "").replace("\0", "").strip()[:200]


def browse(request: Request, slug: str) -> HttpResponse:
    study = get_study_to_manage(request.user, slug)
    words = _search_term(request, "q")
    topic = _search_term(request, "topic")
    prompts = _shared(study).order_by("pk")
    if words:
        prompts = prompts.filter(Q(turns__0__icontains=words) | Q(turns__1__icontains=words) | Q(external_id=words))
    if topic:
        prompts = prompts.filter(topic__name=topic)
    if request.GET.get("lacking"):
        prompts = prompts.filter(is_dealable=False)
    page = Paginator(prompts, 50).get_page(request.GET.get("page"))
    usable = Answer.objects.filter(prompt__in=list(page), usable_turns__gt=0, contestant__owner=None)
    counts = dict(usable.values_list("prompt").annotate(Count("pk")))
    context = {
        "study": study,
        "page": page,
        "rows": [(prompt, counts.get(prompt.pk, 0)) for prompt in page],
        "topics": study.topics.filter(pk__in=_shared(study).values("topic")),
    }
    return render(request, "exchange/importing/prompts.html", context)


def read(request: Request, slug: str, pk: int) -> HttpResponse:
    study = get_study_to_manage(request.user, slug)
    prompt = get_object_or_404(_shared(study), pk=pk)
    answers = prompt.answers.filter(contestant__owner=None).select_related("contestant").prefetch_related("replies")
    context = {"study": study, "prompt": prompt, "answers": answers.order_by("contestant__position")}
    return render(request, "exchange/importing/prompt.html", context)
