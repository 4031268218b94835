"""Renaming and merging topics."""

from django.contrib import messages
from django.core.exceptions import ValidationError
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from accounts.access import Request
from accounts.repeats import done_while
from rankings.topics.listing import list_topics
from rankings.topics.placements import merge_topics, rename_topic, unnamed_among
from studies.access import get_study_to_manage
from studies.models import Study, Topic


def topics(request: Request, slug: str) -> HttpResponse:
    return _page(request, get_study_to_manage(request.user, slug))


def _page(request: Request, study: Study, **refused: object) -> HttpResponse:
    return render(request, "rankings/topics/page.html", {"study": study, "topics": list_topics(study), **refused})


@require_POST
def rename(request: Request, slug: str, pk: int) -> HttpResponse:
    topic = get_object_or_404(get_study_to_manage(request.user, slug).topics, pk=pk)
    name = request.POST.get("name", "")
    try:
        rename_topic(topic, name)
        messages.success(request, f"The topic is now called '{topic}'.")
    except ValidationError as error:
        messages.error(request, error.message)
        return _page(request, topic.study, renamed=pk, typed=name)
    return redirect("topics", slug)


@require_POST
def merge(request: Request, slug: str) -> HttpResponse:
    study = get_study_to_manage(request.user, slug)
    known = {str(topic.pk): topic for topic in study.topics.all()}
    topic = known.get(request.POST.get("topic", ""))
    into = known.get(request.POST.get("into", ""))
    try:
        if not topic or not into:
            raise ValidationError("One of those topics no longer exists. Choose again.")
        is_unnamed = bool(unnamed_among([topic]))
        merge_topics(topic, into=into)
        done_while(request, Topic, pk=into.pk)
        messages.success(request, "The two are now one topic." if is_unnamed else f"'{topic}' is now part of '{into}'.")
    except ValidationError as error:
        messages.error(request, error.message)
        return _page(request, study, moved=topic, into=into)
    return redirect("topics", slug)
