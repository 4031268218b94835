"""Renaming and merging topics."""

from django.contrib import messages
from django.core.exceptions import ValidationError
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from accounts.access import Request
from rankings.topics.placements import merge_topics, rename_topic, topic_sizes
from studies.access import get_study_to_manage


def topics(request: Request, slug: str) -> HttpResponse:
    study = get_study_to_manage(request.user, slug)
    return render(request, "rankings/topics/page.html", {"study": study, "topics": topic_sizes(study)})


@require_POST
def rename(request: Request, slug: str, pk: int) -> HttpResponse:
    topic = get_object_or_404(get_study_to_manage(request.user, slug).topics, pk=pk)
    try:
        rename_topic(topic, request.POST.get("name", ""))
        messages.success(request, f"The topic is now called '{topic}'.")
    except ValidationError as error:
        messages.error(request, error.message)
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
        merge_topics(topic, into=into)
        messages.success(request, f"'{topic}' is now part of '{into}'.")
    except ValidationError as error:
        messages.error(request, error.message)
    return redirect("topics", slug)
