from datetime import timedelta
from unittest import mock

import pytest
from django.utils import timezone

from jobs import upkeep
from jobs.leases import claim, lease_renewer
from jobs.models import Job
from jobs.queueing import cancel, enqueue
from jobs.registry import Queue, register_kind
from jobs.running import JobError, run_job

pytestmark = pytest.mark.django_db

ECHO = register_kind("test.echo", handler=f"{__name__}.echo", queue=Queue.BULK)


def echo(run, word):
    if word == "refuse":
        raise JobError("Not today.")
    return {"word": word, "inverse": 1 / len(word)}


def let_leases_lapse():
    Job.objects.update(lease_until=timezone.now() - timedelta(seconds=1))
    upkeep.reclaim_lapsed_jobs()


def test_a_burst_collapses_into_one_job_which_runs_once_however_often_it_is_sent():
    (job,) = {enqueue(ECHO, 1, word="hi") for _ in range(3)}
    run_job(job.pk)
    run_job(job.pk)
    job.refresh_from_db()
    assert (job.state, job.attempts, job.result["word"]) == ("done", 1, "hi")


def test_jobs_with_one_key_run_one_at_a_time():
    assert claim(enqueue(ECHO, 1, word="hi").pk)
    assert not claim(enqueue(ECHO, 1, word="hi").pk)
    assert claim(enqueue(ECHO, 2, word="hi").pk)


@pytest.mark.parametrize(("word", "message"), [("refuse", "Not today."), ("", "ZeroDivisionError")])
def test_a_failure_is_recorded(word, message):
    run_job(enqueue(ECHO, 1, word=word).pk)
    job = Job.objects.get()
    assert job.state == "failed"
    assert message in job.message


def test_a_dead_workers_job_runs_again_and_the_old_run_can_no_longer_write():
    job = enqueue(ECHO, 1, word="hi")
    old = claim(job.pk)
    let_leases_lapse()
    new = claim(job.pk)
    with lease_renewer.holding(old), lease_renewer.holding(new):
        lease_renewer.check(renew=True)
    old.report(5, 10)
    assert (old.should_stop(), new.should_stop(), Job.objects.get().done) == (True, False, 0)


def test_a_job_that_keeps_killing_its_worker_is_given_up():
    job = enqueue(ECHO, 1, word="hi")
    while claim(job.pk):
        let_leases_lapse()
    job.refresh_from_db()
    assert (job.state, job.attempts) == ("failed", upkeep.MAX_ATTEMPTS)


def test_a_lapsed_job_gives_way_to_the_one_that_waits_behind_it():
    claim(enqueue(ECHO, 1, word="hi").pk)
    enqueue(ECHO, 1, word="hi")
    let_leases_lapse()
    assert list(Job.objects.order_by("pk").values_list("state", flat=True)) == ["cancelled", "queued"]


def test_cancelling_reaches_a_running_job():
    run = claim(enqueue(ECHO, 1, word="hi").pk)
    cancel(ECHO, 1)
    with lease_renewer.holding(run):
        lease_renewer.check(renew=False)
    assert run.should_stop()


def test_a_job_queued_while_the_broker_is_down_is_sent_later(django_capture_on_commit_callbacks):
    with (
        mock.patch("celery.Celery.send_task", side_effect=ConnectionError),
        django_capture_on_commit_callbacks(execute=True),
    ):
        enqueue(ECHO, 1, word="hi")
    assert Job.objects.get().sent_at is None
    upkeep.send_waiting_jobs()
    assert Job.objects.get().sent_at is not None
