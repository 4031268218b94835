"""Adopting the plan: as it stands with one button, or with changes."""

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render

from accounts.access import Request, require_admin
from jobs.refusals import Refusal
from plans.access import get_study_to_plan
from plans.adoption.adopting import adopt_plan, fingerprint
from plans.adoption.forms import GroupsForm, people_formset, read_overrides
from plans.adoption.in_force import plan_in_force
from plans.drawing.plan import NoPlan, draw_plan
from plans.drawing.sentences import WHY_NO_PLAN, write_advice
from rankings.boards import Results

SUGGESTED_NAMES = 2000
CHANGED = "The plan changed while you were reading it, so nothing was adopted. Look at it again below."


def adopt(request: Request, slug: str) -> HttpResponse:
    require_admin(request.user)
    study = get_study_to_plan(request.user, slug)
    plan = draw_plan(Results(study))
    if isinstance(plan, NoPlan):
        messages.error(request, WHY_NO_PLAN[plan])
        return redirect("plan", slug)
    in_force = plan_in_force(study)
    data = request.POST if request.method == "POST" else None
    groups = GroupsForm(data, plan=plan, in_force=in_force)
    people = people_formset(data, plan=plan, in_force=in_force)
    seen = fingerprint(plan)
    if groups.is_valid() and people.is_valid():
        try:
            if request.POST.get("seen", seen) != seen:
                raise Refusal(CHANGED)
            adopt_plan(plan, read_overrides(groups, people), by=request.user)
        except Refusal as refusal:
            messages.error(request, str(refusal))
        else:
            messages.success(request, "The plan is adopted. People now see their model under My result.")
            return redirect("plan", slug)
    context = {
        "study": study,
        "advice": write_advice(plan),
        "groups": groups,
        "people": people,
        "colleagues": plan.colleagues[:SUGGESTED_NAMES],
        "fingerprint": seen,
    }
    return render(request, "plans/adoption/adopt.html", context)
