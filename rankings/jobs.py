"""When the ranking jobs run: the quick one after every change, and the slower ones as the processor allows."""

from typing import Any

from django.db.models import F, Max, QuerySet
from django.db.models.signals import post_save
from django.dispatch import receiver

from accounts.models import Person
from jobs.pacing import enqueue_after_rest, enqueue_if_idle
from jobs.queueing import enqueue, job_key
from jobs.registry import Queue, register_kind, sweep
from rankings.models import Snapshot
from rankings.part_registry import list_parts
from rankings.topics.placements import unsorted_prompts
from studies.access import results_opened
from studies.models import Study
from studies.revisions import study_changed
from voting.ballots.finality import make_last_vote_final
from voting.models import PairPriorities, Voter
from voting.queries import is_job_waiting

REFRESH = register_kind("rankings.refresh", handler="rankings.refresh.refresh", queue=Queue.RANKINGS)
ANALYSE = register_kind("rankings.analyse", handler="rankings.analysis.job.analyse", queue=Queue.RANKINGS)
FIT_SLICES = register_kind("rankings.slices", handler="rankings.analysis.slicing.fit_wanted", queue=Queue.RANKINGS)
SORT_PROMPTS = register_kind("rankings.topics", handler="rankings.topics.finding.sort_prompts", queue=Queue.RANKINGS)


@receiver(study_changed)
def request_refresh(study_id: int, **_: Any) -> None:
    if not is_job_waiting(job_key(REFRESH, study_id)):
        enqueue(REFRESH, study_id, study_id=study_id)


def request_analysis(study_id: int) -> None:
    enqueue_after_rest(ANALYSE, study_id, study_id=study_id)


@receiver(post_save, sender=Voter)
def give_first_pairs(instance: Voter, created: bool, raw: bool, **_: Any) -> None:
    """Even a person's first ballot is a chosen pair."""
    if created and not raw and instance.person_id:
        latest = Snapshot.objects.filter(study=instance.study_id).order_by("-revision")
        weights = latest.values_list("first_pairs", flat=True).first()
        if weights:
            PairPriorities.objects.bulk_create([PairPriorities(voter=instance, weights=weights)], ignore_conflicts=True)


@receiver(results_opened)
def end_undoing(study: Study, person: Person, **_: Any) -> None:
    ranked_at = study.snapshots.aggregate(last=Max("created_at"))["last"]
    make_last_vote_final(person, study, ranked_at=ranked_at)


def analysis_recipe() -> str:
    return ",".join(part.key for part in list_parts())


def unanalysed_studies() -> QuerySet[Study]:
    current = Study.objects.filter(analysis__revision__gte=F("revision"), analysis__recipe=analysis_recipe())
    return Study.objects.filter(revision__gt=0).exclude(pk__in=current.values("pk"))


@sweep(every_seconds=10)
def sort_new_prompts() -> None:
    for study_id in unsorted_prompts().values_list("study", flat=True).distinct():
        enqueue_after_rest(SORT_PROMPTS, study_id, study_id=study_id)


@sweep(every_seconds=3)
def refresh_stale_studies() -> None:
    stale = Study.objects.annotate(covered=Max("snapshots__revision", default=0)).filter(covered__lt=F("revision"))
    for study_id in stale.values_list("pk", flat=True):
        enqueue_if_idle(REFRESH, study_id, study_id=study_id)


@sweep(every_seconds=3)
def analyse_stale_studies() -> None:
    """Studies whose snapshot is behind are left to the quick job, which asks for an analysis when it is done."""
    for study_id in unanalysed_studies().filter(snapshots__revision=F("revision")).values_list("pk", flat=True):
        request_analysis(study_id)
