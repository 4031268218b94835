"""The page of a person's report."""

from django.http import HttpResponse
from django.shortcuts import get_object_or_404

from accounts.access import Request
from accounts.models import Person
from rankings.boards import Context, Results
from rankings.updating import render_results
from reports.person.report import person_report
from reports.sections import chosen_view
from studies.access import get_study_results
from studies.models import Study
from voting.models import Voter
from voting.visibility import Viewer


def my_ranking(request: Request, slug: str) -> HttpResponse:
    study = get_study_results(request.user, slug)
    return _personal(request, study, study.voters.filter(person=request.user).first())


def voter_ranking(request: Request, slug: str, pk: int) -> HttpResponse:
    study = get_study_results(request.user, slug)
    return _personal(request, study, get_readable_voter(request.user, study, pk))


def get_readable_voter(reader: Person, study: Study, pk: int) -> Voter:
    voter = get_object_or_404(study.voters.exclude(kind=Voter.Kind.JUDGE), pk=pk)
    voter = voter.linked_to or voter
    Viewer(study, reader).open_report(voter)
    return voter


def _personal(request: Request, study: Study, voter: Voter | None) -> HttpResponse:
    def build(results: Results) -> Context:
        return person_report(results, voter, Viewer(study, request.user)) | chosen_view(request)

    return render_results(request, study, "reports/person/page.html", build)
