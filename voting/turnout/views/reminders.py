"""An admin's pages for reminders: now, on a schedule, and in a chat channel."""

from contextlib import suppress

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from accounts.access import Request
from accounts.limits import throttle
from accounts.repeats import done_while
from jobs.models import Job
from jobs.queueing import latest_job
from studies.access import get_study_to_manage
from studies.models import ReminderPlan
from voting.turnout import channels, reminding
from voting.turnout.forms import ChannelForm, ScheduleForm
from voting.turnout.scheduling import set_schedule
from voting.turnout.standing import turnout_of
from voting.turnout.webhooks import PostFailed

TESTS_A_MINUTE = 10
NAMES_A_PAGE = 100


def remind(request: Request, slug: str) -> HttpResponse:
    study = get_study_to_manage(request.user, slug)
    if request.method == "POST" and (jobs := reminding.remind(study)):
        done_while(request, Job, pk__in=[job.pk for job in jobs], finished_at=None)
        messages.success(request, "The reminders are on their way.")
        return redirect("remind", slug)
    turnout = turnout_of(study)
    context = {
        "study": study,
        "turnout": turnout,
        "page": Paginator(turnout.behind, NAMES_A_PAGE).get_page(request.GET.get("page")),
        "plan": reminding.plan_of(study),
        "last_mail": latest_job(reminding.MAIL_REMINDERS, study.pk),
        "recent": reminding.recent_reminder(study),
        "can_mail": reminding.can_mail(turnout),
        "can_post": reminding.can_post(turnout),
    }
    return render(request, "voting/remind.html", context)


def edit_schedule(request: Request, slug: str) -> HttpResponse:
    study = get_study_to_manage(request.user, slug)
    form = ScheduleForm(request.POST or None, plan=reminding.plan_of(study))
    if form.is_valid():
        set_schedule(study, by=request.user, **form.cleaned_data)
        messages.success(request, "Saved.")
        return redirect("remind", slug)
    return render(request, "voting/turnout/schedule.html", {"study": study, "form": form})


def connect_channel(request: Request, slug: str) -> HttpResponse:
    study = get_study_to_manage(request.user, slug)
    form = ChannelForm(request.POST or None, initial={"service": reminding.plan_of(study).service})
    if form.is_valid():
        channels.connect_channel(study, by=request.user, **form.cleaned_data)
        messages.success(request, "The webhook is saved. Send a test to see that it works.")
        return redirect("remind", slug)
    return render(request, "voting/turnout/channel.html", {"study": study, "form": form})


@require_POST
def try_channel(request: Request, slug: str) -> HttpResponse:
    if plan := channels.channel_of(get_study_to_manage(request.user, slug)):
        throttle(request.user, "tests", per_minute=TESTS_A_MINUTE)
        with suppress(PostFailed):  # The page shows the last failure.
            channels.post_test(plan)
            messages.success(request, "The webhook took the test. Look for it in the channel.")
            done_while(request, ReminderPlan, binds_scripts=True, pk=plan.pk, encrypted_webhook=plan.encrypted_webhook)
    return redirect("remind", slug)


@require_POST
def remove_channel(request: Request, slug: str) -> HttpResponse:
    channels.remove_channel(get_study_to_manage(request.user, slug), by=request.user)
    messages.success(request, "The webhook is removed. Nothing more is posted there.")
    return redirect("remind", slug)
