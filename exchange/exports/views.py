"""Downloading a study's data, or one's own."""

from django.contrib import messages
from django.core.exceptions import ValidationError
from django.http import Http404, HttpResponse, HttpResponseBase
from django.shortcuts import redirect, render

from accounts.access import Request
from exchange.exports.catalogue import Kind, export, export_own_data, omission, refusal
from exchange.exports.formats import Format
from exchange.exports.responses import browser_attachment
from studies.access import get_study, studies_visible
from voting.visibility import readable_groups

ABOUT = {
    Kind.RANKINGS: ("Rankings", "The team's ranking and personal ones, with their ranges."),
    Kind.VOTES: ("Votes", "Who preferred which model, and when."),
    Kind.ANSWERS: ("Answers", "Each model's answer to each prompt."),
    Kind.PROMPTS: ("Prompts", "With their topics, references, tools and documents."),
    Kind.BATTLES: ("Arena battles", "The votes as Chatbot Arena's tools read them."),
    Kind.PAIRS: ("Preference pairs", "Chosen and rejected answers, for tuning a model."),
}


def choose(request: Request, slug: str) -> HttpResponse:
    study = get_study(request.user, slug)
    rows = [(kind, *about, omission(study, kind), refusal(study, kind, request.user)) for kind, about in ABOUT.items()]
    context = {"study": study, "rows": rows, "groups": readable_groups(request.user)}
    return render(request, "exchange/exports/page.html", context)


def download(request: Request, slug: str, kind: str, format: str) -> HttpResponseBase:
    study = get_study(request.user, slug)
    if kind not in list(Kind) or format not in list(Format):
        raise Http404("There is no such export.")
    try:
        pieces = export(study, Kind(kind), Format(format), reader=request.user)
    except ValidationError as error:
        messages.error(request, error.message)
        return redirect("exports", slug)
    return browser_attachment(pieces, f"{slug}-{kind}", Format(format), omission=omission(study, Kind(kind)))


def own_data(request: Request) -> HttpResponse:
    return render(request, "exchange/exports/own_data.html", {"studies": studies_visible(request.user)})


def download_own_data(request: Request) -> HttpResponseBase:
    return browser_attachment(export_own_data(request.user), "palate-my-data", Format.JSONL)
