"""What moves a round on without anyone's click."""

from typing import Any

from django.dispatch import receiver

from jobs.registry import sweep
from plans.rounds.running import advance, revise_quotas, stop_with_study
from studies.lifecycle import study_closed
from studies.models import Study
from voting.models import Round


@sweep(every_seconds=2)
def advance_rounds() -> None:
    for round_ in Round.objects.under_way().select_related("study", "challenger"):
        advance(round_)


@sweep(every_seconds=30)
def revise_rounds() -> None:
    for round_ in Round.objects.filter(state=Round.State.VOTING).select_related("study"):
        revise_quotas(round_)


@receiver(study_closed)
def end_round_at_close(study: Study, **_: Any) -> None:
    for round_ in study.rounds.under_way():
        stop_with_study(round_)
