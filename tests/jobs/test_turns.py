"""Long writes in short transactions, and the deletions that use them."""

from datetime import timedelta

import pytest
from django.db import connection, transaction
from django.utils import timezone

from accounts.leavers import anonymise
from exchange.editor.erasing import erase_prompts
from jobs import turns
from jobs.models import Job
from jobs.upkeep import prune_jobs
from judges.editing import remove_judge
from judges.models import Judge, Opinion
from scenes.making import run_jobs
from studies.models import Answer, Prompt, Reply
from tests.turns import crashing, short_turns
from voting.jobs import ERASE_EXPIRED
from voting.models import Vote, Voter
from voting.tasks import forgetting

pytestmark = pytest.mark.django_db(transaction=True)


@pytest.fixture
def judge(study):
    voter = study.voters.create(kind=Voter.Kind.JUDGE, name="Referee")
    judge = Judge.objects.create(study=study, voter=voter, kind=Judge.Kind.UPLOADED)
    Opinion.objects.bulk_create(Opinion(judge=judge, answer=each, turns=0, value=1) for each in Answer.objects.all())
    left, right, _ = study.contestants.all()
    verdict = {"voter": voter, "source": Vote.Source.JUDGE, "left": left, "right": right, "choice": "tie"}
    Vote.objects.bulk_create(Vote(study=study, key=str(number), **verdict) for number in range(10))
    return judge


def add_private_tasks(study, person, count, **fields):
    tasks = (Prompt(study=study, author=person, is_private=True, turns=["Secret"], **fields) for _ in range(count))
    Prompt.objects.bulk_create(tasks)


def test_only_sqlite_pauses_and_never_while_it_holds_the_lock(monkeypatch):
    pauses = []
    monkeypatch.setattr(turns.time, "sleep", pauses.append)
    with transaction.atomic():
        turns.make_way(after_seconds=1)
    assert pauses == []
    turns.make_way(after_seconds=0)
    turns.make_way(after_seconds=1)
    assert pauses == ([turns.LEAST_PAUSE_SECONDS, 1] if connection.vendor == "sqlite" else [])


def test_a_judge_goes_after_its_verdicts_and_can_be_removed_again_after_a_crash(admin, study, judge):
    revision = study.revision
    with crashing(at_gap=2):
        remove_judge(judge, by=admin)
    study.refresh_from_db()
    assert study.votes.count() == 4
    assert study.revision > revision
    with short_turns():
        remove_judge(Judge.objects.get(), by=admin)
    assert not any(model.objects.exists() for model in (Judge, Opinion, Vote, Voter))


def test_after_a_crash_each_prompt_is_wholly_erased_or_still_listed(admin, study):
    ids = list(study.prompts.order_by("pk").values_list("pk", flat=True))
    with crashing(at_gap=3):
        erase_prompts(study, ids, by=admin)
    assert set(study.prompts.shared().values_list("pk", flat=True)) == set(ids[2:])
    assert set(Reply.objects.exclude(text="").values_list("answer__prompt", flat=True)) == set(ids[2:])
    with short_turns():
        assert erase_prompts(study, ids, by=admin) == 2
    assert not Reply.objects.exclude(text="").exists()


def test_versions_go_together_and_count_once_though_they_fall_in_different_lots(admin, study):
    first, second, third, fourth = study.prompts.order_by("pk").values_list("pk", flat=True)
    study.prompts.filter(pk=fourth).update(previous_version=first)
    with short_turns():
        assert erase_prompts(study, [first, second, fourth], by=admin) == 3
    assert study.prompts.shared().get().pk == third


def test_retention_makes_way_between_tasks(member, study, settings):
    settings.RETENTION_DAYS = 30
    add_private_tasks(study, member, 4, created_at=timezone.now() - timedelta(days=31))
    add_private_tasks(study, member, 1)
    left = []
    with short_turns(lambda: left.append(member.tasks.filter(erased_at=None).count())):
        run_jobs(queues=["bulk"])
    assert left == [5, 4, 3, 2]
    assert member.tasks.filter(erased_at=None).count() == 1


def test_a_job_erases_what_a_leaver_had_too_much_of(admin, member, colleague, study, monkeypatch):
    monkeypatch.setattr(forgetting, "TASKS_WITH_THE_LEAVER", 2)
    add_private_tasks(study, member, 5)
    add_private_tasks(study, colleague, 1)
    anonymise(member, by=admin)
    assert member.tasks.filter(erased_at=None).count() == 3
    run_jobs(queues=["bulk"])
    assert [task.turns for task in member.tasks.all()] == [[]] * 5
    assert colleague.tasks.get().turns == ["Secret"]


def test_a_leavers_tasks_are_still_erased_after_their_job_has_failed(admin, member, study, monkeypatch):
    monkeypatch.setattr(forgetting, "TASKS_WITH_THE_LEAVER", 2)
    add_private_tasks(study, member, 5)
    anonymise(member, by=admin)
    long_ago = timezone.now() - timedelta(hours=1)
    assert Job.objects.filter(kind=ERASE_EXPIRED.name).update(state=Job.State.FAILED, created_at=long_ago)
    run_jobs(queues=["bulk"])
    assert [task.turns for task in member.tasks.all()] == [[]] * 5
    forgetting.resume_forgetting()
    assert not Job.objects.filter(kind=ERASE_EXPIRED.name, state=Job.State.QUEUED).exists()


def test_old_jobs_are_pruned_in_turns():
    ended = {"state": Job.State.DONE, "finished_at": timezone.now() - timedelta(days=8)}
    Job.objects.bulk_create(Job(kind="old", key=f"old:{number}", queue="bulk", **ended) for number in range(9))
    with short_turns() as gaps:
        prune_jobs()
    assert len(gaps) == 3
    assert not Job.objects.exists()
