"""Which models own tasks pass over for a while, as their last calls show that they cannot answer just now."""

from collections.abc import Iterator
from datetime import timedelta

from django.utils import timezone

from providers.calls import Concern, Fault
from studies.models import Call, Contestant, Status

REST = timedelta(minutes=2)  # After it, one task finds out whether the fault is mended.
RECENT_CALLS = 200


def prefer_working(study_id: int, candidates: list[int], *, needed: int) -> list[int]:
    """The contestants that are not resting; or all, if too few would be left."""
    resting = _resting(study_id)
    working = [pk for pk in candidates if pk not in resting]
    return working if len(working) >= needed else candidates


def _resting(study_id: int) -> set[int]:
    models: set[int] = set()
    endpoints: set[int] = set()
    answering: set[int] = set()
    for model, endpoint, fault, concern in _recent_outcomes(study_id):
        if not fault or fault.is_about_the_prompt:
            models.discard(model)
            endpoints.discard(endpoint)
            answering.add(endpoint)
        elif concern is Concern.MODEL or (fault is Fault.WRONG_PATH and endpoint in answering):
            models.add(model)
        elif concern is not Concern.CALL:
            models.add(model)
            endpoints.add(endpoint)
    neighbours = Contestant.objects.filter(study=study_id, endpoint__in=endpoints)
    return models.union(neighbours.values_list("pk", flat=True))


def _recent_outcomes(study_id: int) -> Iterator[tuple[int, int, Fault | None, Concern | None]]:
    """Each call's contestant, endpoint, fault and concern, the oldest first. One that someone stopped shows nothing."""
    latest = Call.objects.filter(study=study_id).order_by("-pk").values("pk")[:RECENT_CALLS]
    calls = Call.objects.filter(pk__in=latest, at__gte=timezone.now() - REST, contestant__endpoint__isnull=False)
    telling = calls.exclude(status=Status.CANCELLED, fault="").order_by("pk")
    rows = telling.values_list("contestant", "contestant__endpoint", "fault", "concern")
    for model, endpoint, fault, concern in rows:
        if fault:
            yield model, endpoint, Fault(fault), Concern(concern or Fault(fault).concern)
        else:
            yield model, endpoint, None, None
