from datetime import timedelta

from django.conf import settings
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.utils import timezone

from accounts.access import Request
from accounts.repeats import done_while
from jobs.models import Job
from jobs.queueing import enqueue, latest_job
from studies.access import get_study_to_manage
from voting.jobs import MAIL_REMINDERS
from voting.mailing import short_of_goal

PAUSE = timedelta(hours=20)


def remind(request: Request, slug: str) -> HttpResponse:
    study = get_study_to_manage(request.user, slug)
    people = short_of_goal(study)
    last = latest_job(MAIL_REMINDERS, study.pk)
    too_soon = last is not None and _holds_back_the_next(last)
    can_send = settings.MAIL_ENABLED and study.is_open and people and not too_soon
    if request.method == "POST" and can_send:
        job = enqueue(MAIL_REMINDERS, study.pk, study_id=study.pk, person_ids=[person.pk for person in people])
        done_while(request, Job, pk=job.pk, finished_at=None)
        messages.success(request, "The reminders are on their way.")
        return redirect("remind", slug)
    context = {"study": study, "people": people, "last": last, "too_soon": too_soon, "can_send": can_send}
    return render(request, "voting/remind.html", context)


def _holds_back_the_next(reminder: Job) -> bool:
    """After a failure that reached nobody, the admin may try again at once."""
    reached_nobody = reminder.state == Job.State.FAILED and not reminder.done
    return not reached_nobody and reminder.created_at > timezone.now() - PAUSE
