"""The switch, and every way in which kept requests go."""

from django.db import transaction

from gateway.kept.models import KeptRequest, KeptRequestQuerySet
from gateway.models import Preferences
from gateway.preferences import set_preferences
from jobs.refusals import Refusal
from jobs.scrubbing import scrub_log
from studies.models import Study

DELETED_AT_ONCE = 20  # Each may hold megabytes of pictures, and voters wait for SQLite's one lock.


def start_keeping(person_id: int, study: Study) -> None:
    if not study.adoptions.exists():
        raise Refusal("This study has no adopted plan yet, so the gateway takes no requests for it.")
    set_keeping(person_id, study.pk, is_on=True)


@transaction.atomic
def set_keeping(person_id: int, study_id: int, *, is_on: bool) -> None:
    """The switch goes first: its row's lock waits for a request that is just being kept."""
    set_preferences(person_id, study_id, keeps_requests=is_on)
    if not is_on:
        delete_requests(KeptRequest.objects.filter(person=person_id, study=study_id))


@transaction.atomic
def stop_keeping_anywhere(person_id: int) -> None:
    Preferences.objects.filter(person=person_id).update(keeps_requests=False)
    delete_requests(KeptRequest.objects.filter(person=person_id))


def delete_requests(requests: KeptRequestQuerySet) -> None:
    deleted, _ = requests.only("pk").delete()
    if deleted:
        transaction.on_commit(scrub_log, robust=True)


def delete_expired() -> None:
    expired = KeptRequest.objects.expired()
    while some := list(expired.values_list("pk", flat=True)[:DELETED_AT_ONCE]):
        delete_requests(expired.filter(pk__in=some))
