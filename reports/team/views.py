"""The team's pages."""

from django import forms
from django.contrib import messages
from django.core.exceptions import PermissionDenied
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from accounts.access import Request
from rankings.boards import Context, Results
from rankings.filters import Filter
from rankings.updating import awaited_revision, is_poll, render_results, render_waiting
from reports.sections import chosen_view
from reports.team.excluding import exclude_voter, include_voter, left_out
from reports.team.groups import groups_report
from reports.team.head_to_head import matrix_report, opponents_report
from reports.team.leaderboard import FilterForm, filtered_report, find_slice
from reports.team.pair_votes import pair_report
from reports.team.people import Wanted, people_report
from reports.team.report import team_report
from studies.access import get_study_results, get_study_to_manage
from studies.models import Study
from voting.models import Voter
from voting.visibility import Viewer

MAX_SEARCH = 200


class ExclusionForm(forms.Form):
    reason = forms.CharField(max_length=200, help_text="Their managers and admins can read it.")


def leaderboard(request: Request, slug: str) -> HttpResponse:
    study = get_study_results(request.user, slug)
    viewer = Viewer(study, request.user)
    if any(request.GET.get(name) for name in FilterForm.base_fields):
        results = Results(study)
        form = FilterForm(results, viewer, request.GET)
        if form.is_valid():
            return _filtered_leaderboard(request, results, viewer, form)

    def build(results: Results) -> Context:
        form = FilterForm(results, viewer, request.GET)
        report = team_report(results, viewer) | groups_report(results, viewer)
        return report | _around_ranking(request, results, viewer, form)

    return render_results(request, study, "reports/team/page.html", build)


def _filtered_leaderboard(request: Request, results: Results, viewer: Viewer, form: FilterForm) -> HttpResponse:
    study = results.study
    chosen = Filter(**form.cleaned_data)
    found = find_slice(viewer, chosen, revision=awaited_revision(request, study), is_poll=is_poll(request))

    def build() -> Context:
        return filtered_report(results, viewer, chosen, found) | _around_ranking(request, results, viewer, form)

    return render_waiting(request, study, "reports/team/filtered_page.html", build, waiting_for=found.waiting_for)


def _around_ranking(request: Request, results: Results, viewer: Viewer, form: FilterForm) -> Context:
    return {"form": form, "left_out": left_out(results, viewer)} | chosen_view(request)


def head_to_head(request: Request, slug: str) -> HttpResponse:
    study = get_study_results(request.user, slug)
    viewer = Viewer(study, request.user)

    def build(results: Results) -> Context:
        return {"matrix": matrix_report(results, viewer, show_all=_all(request), linked=True)}

    return render_results(request, study, "reports/team/matrix_page.html", build)


def opponents(request: Request, slug: str, model: int) -> HttpResponse:
    study = get_study_results(request.user, slug)
    contestant = get_object_or_404(study.contestants.shared(), pk=model)

    def build(results: Results) -> Context:
        return opponents_report(results, Viewer(study, request.user), contestant)

    return render_results(request, study, "reports/team/opponents.html", build)


def pair(request: Request, slug: str, model: int, other: int) -> HttpResponse:
    study = get_study_results(request.user, slug)
    first = get_object_or_404(study.contestants.shared(), pk=model)
    second = get_object_or_404(study.contestants.shared(), pk=other)
    context = pair_report(Results(study), Viewer(study, request.user), first, second, request.GET.get("page", ""))
    return render(request, "reports/team/pair.html", context | {"study": study})


def people(request: Request, slug: str, as_heat_map: bool = False) -> HttpResponse:
    study = _study_to_oversee(request, slug)
    wanted = Wanted(
        search=request.GET.get("search", "").strip()[:MAX_SEARCH],
        group=request.GET.get("group", ""),
        stage=request.GET.get("stage", ""),
        page=request.GET.get("page", ""),
        sort=request.GET.get("sort", ""),
        all_models=_all(request),
    )

    def build(results: Results) -> Context:
        return people_report(results, Viewer(study, request.user), wanted, as_heat_map=as_heat_map)

    return render_results(request, study, "reports/team/people.html", build)


def exclude(request: Request, slug: str, pk: int) -> HttpResponse:
    voter = _voter_to_manage(request, slug, pk)
    if not Viewer(voter.study, request.user).may_exclude(voter.pk):
        raise PermissionDenied(
            "This study keeps this person's votes private, and leaving them out would show how they voted."
        )
    form = ExclusionForm(request.POST if request.method == "POST" else None)
    if not form.is_valid():
        return render(request, "reports/team/exclude.html", {"study": voter.study, "voter": voter, "form": form})
    exclude_voter(voter, reason=form.cleaned_data["reason"], by=request.user)
    messages.success(request, f"{voter} no longer counts in the team’s result.")
    return redirect("participation", slug)


@require_POST
def include(request: Request, slug: str, pk: int) -> HttpResponse:
    voter = _voter_to_manage(request, slug, pk)
    include_voter(voter, by=request.user)
    messages.success(request, f"{voter} counts in the team’s result again.")
    return redirect("participation", slug)


def _study_to_oversee(request: Request, slug: str) -> Study:
    study = get_study_results(request.user, slug)
    if not request.user.reads_reports:
        raise PermissionDenied("This page is about individual people, so only managers and admins can open it.")
    return study


def _voter_to_manage(request: Request, slug: str, pk: int) -> Voter:
    study = get_study_to_manage(request.user, slug)
    voter = get_object_or_404(study.voters.exclude(kind=Voter.Kind.JUDGE), pk=pk)
    return voter.linked_to or voter


def _all(request: Request) -> bool:
    return request.GET.get("models") == "all"
