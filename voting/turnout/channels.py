"""A study's chat channel, and what is posted there: counts, and never a name."""

from django.db import transaction
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import ngettext

from accounts import audit
from accounts.links import site_address
from accounts.models import Person
from jobs.leases import Run
from studies.deadlines import in_words
from studies.live.keys import KeyUnavailable, decrypt, encrypt, unless_same
from studies.models import ReminderPlan, Study
from voting.turnout.standing import Turnout, turnout_of
from voting.turnout.webhooks import Post, PostFailed, send_post


@transaction.atomic
def connect_channel(study: Study, *, service: str, address: str, by: Person) -> None:
    plan, _ = ReminderPlan.objects.get_or_create(study=study)
    encrypted = unless_same(encrypt(address), plan.encrypted_webhook)
    if (service, encrypted) != (plan.service, plan.encrypted_webhook):
        _store(study, service=service, encrypted=encrypted)
        audit.record("chat channel connected", by=by, detail=f"{study.slug}, {ReminderPlan.Service(service).label}")


@transaction.atomic
def remove_channel(study: Study, *, by: Person) -> None:
    if channel_of(study):
        _store(study, service="", encrypted="")
        audit.record("chat channel removed", by=by, detail=study.slug)


def _store(study: Study, *, service: str, encrypted: str) -> None:
    plan = ReminderPlan.objects.filter(study=study)
    plan.update(service=service, encrypted_webhook=encrypted, posted_at=None, post_failure="")


def channel_of(study: Study) -> ReminderPlan | None:
    return ReminderPlan.objects.filter(study=study).exclude(encrypted_webhook="").first()


def post_test(plan: ReminderPlan) -> None:
    """It names no study, which may still be a draft."""
    _post(plan, Post("A test from Palate", ["Reminders to vote will appear here."], site_address(), "Open Palate"))


def post_reminder(run: Run, study_id: int) -> None:
    study = Study.objects.filter(pk=study_id).first()
    if not study or not study.is_asking:
        return
    plan = channel_of(study)
    # Counted first, so that a job which runs again after a crash does not post again.
    if not plan or not run.row.filter(done=0).update(done=1, total=1):
        return
    link = site_address() + reverse("next_sitting", args=[study.slug])
    try:
        _post(plan, Post(" ".join(study.name.split()), _counts(turnout_of(study)), link, "Vote now"))
    except PostFailed:
        run.report(0, 1)
        raise


def _counts(turnout: Turnout) -> list[str]:
    study = turnout.study
    goal = ngettext(
        "People who have voted so far: {reached} of {people}.",
        "People who have cast their {goal} votes so far: {reached} of {people}.",
        study.target_votes,
    )
    lines = [goal.format(reached=turnout.reached, people=len(turnout.people), goal=study.target_votes)]
    if owing := len(turnout.owed_in_round):
        round_ = ngettext(
            "A new model is being tried, and one person still has votes to cast on it.",
            "A new model is being tried, and {owing} people still have votes to cast on it.",
            owing,
        )
        lines.append(round_.format(owing=owing))
    if study.deadline:
        lines.append(f"Voting closes on {in_words(study.deadline)}.")
    return lines


def _post(plan: ReminderPlan, post: Post) -> None:
    """The outcome is kept for the admin, unless the webhook has been replaced meanwhile."""
    row = ReminderPlan.objects.filter(pk=plan.pk, encrypted_webhook=plan.encrypted_webhook)
    try:
        send_post(post, service=plan.service, address=_address(plan))
    except PostFailed as error:
        row.update(posted_at=timezone.now(), post_failure=str(error))
        raise
    row.update(posted_at=timezone.now(), post_failure="")


def _address(plan: ReminderPlan) -> str:
    try:
        return decrypt(plan.encrypted_webhook)
    except KeyUnavailable:
        raise PostFailed("Palate’s secret key has changed since the webhook was saved. Enter it again.") from None
