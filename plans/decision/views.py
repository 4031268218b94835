from django import forms
from django.http import HttpResponse

from accounts.access import Request
from plans.decision.report import DEFAULT_MARGIN, decision_report, would_show_one_colleague
from plans.drawing.sentences import advice_in_brief
from rankings.boards import Context, Results
from rankings.updating import render_results
from studies.access import get_study_results
from voting.visibility import Viewer


class ChoicesForm(forms.Form):
    margin = forms.IntegerField(required=False, min_value=1, max_value=400)
    model = forms.IntegerField(required=False)


def decision(request: Request, slug: str) -> HttpResponse:
    study = get_study_results(request.user, slug)
    form = ChoicesForm(request.GET)
    form.is_valid()  # A bad choice is named on the page, and its default is used.
    margin = form.cleaned_data.get("margin") or DEFAULT_MARGIN
    model = form.cleaned_data.get("model")

    def build(results: Results) -> Context:
        viewer = Viewer(study, request.user)
        plan = advice_in_brief(results)
        found = decision_report(results, viewer, plan=plan, margin=margin, model=model, is_page=True)
        return {"decision": found, "form": form, "is_withheld": would_show_one_colleague(viewer)}

    return render_results(request, study, "plans/decision/page.html", build)
