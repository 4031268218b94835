"""The result on the voting page's finish screen, which fetches it from here as `voting` cannot import `reports`."""

from django.http import HttpResponse
from django.views.decorators.cache import never_cache

from accounts.access import Request
from rankings.boards import Context, Results
from rankings.updating import awaited_revision, render_waiting
from reports.person.report import person_report
from studies.access import get_study_results
from voting.visibility import Viewer


@never_cache
def my_result(request: Request, slug: str) -> HttpResponse:
    """Nothing is shown until the ranking holds the last vote: seeing it change would give that pair's models away."""
    study = get_study_results(request.user, slug)
    revision = awaited_revision(request, study)
    is_behind = revision > 0 and not study.snapshots.filter(revision__gte=revision).exists()

    def build() -> Context:
        if is_behind:
            return {}
        voter = study.voters.filter(person=request.user).first()
        return person_report(Results(study), voter, Viewer(study, request.user))

    waiting_for = "ranking" if is_behind else ""
    return render_waiting(request, study, "reports/person/finish.html", build, waiting_for=waiting_for)
