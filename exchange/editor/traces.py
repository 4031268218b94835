"""The places outside a prompt's own rows that may quote it."""

from collections.abc import Sequence
from datetime import timedelta
from itertools import count

from django.db.models import Count, Q, QuerySet
from django.utils import timezone

from exchange.editor.chunks import in_chunks
from exchange.editor.searching import fold
from exchange.models import Upload
from jobs.models import Job
from jobs.queueing import job_key
from judges.jobs import JUDGE
from judges.models import Judge, Opinion
from studies.jobs import GENERATE
from studies.models import Prompt, Study, Topic

ERASED_ERROR = "The details were erased along with a prompt, which they may have quoted."
LATELY = timedelta(hours=1)
_QUOTES_A_SERVER = Q(message__contains="Stopped calling ") | Q(message__contains="Stopped asking ")


def forget_judges_errors(prompt_ids: Sequence[int]) -> None:
    Opinion.objects.filter(answer__prompt__in=prompt_ids).exclude(error="").update(error=ERASED_ERROR)


def forget_run_errors(study_id: int) -> None:
    """A run that stops says why in a server's words, and not on which prompt."""
    _stopped_runs(study_id).update(message=f"The run stopped early. {ERASED_ERROR}")


def forget_errors_of_overlapping_runs() -> None:
    """A run that was under way during an erasure writes its message again when it ends."""
    ended = Job.objects.filter(_QUOTES_A_SERVER, state=Job.State.FAILED, finished_at__gt=timezone.now() - LATELY)
    for job in ended:
        erased_meanwhile = Prompt.objects.filter(author=None, erased_at__range=(job.created_at, job.finished_at))
        for study_id in set(erased_meanwhile.values_list("study", flat=True)):
            if _stopped_runs(study_id).filter(pk=job.pk).exists():
                forget_run_errors(study_id)


def _stopped_runs(study_id: int) -> QuerySet[Job]:
    judges = Judge.objects.filter(study=study_id).values_list("pk", flat=True)
    keys = [job_key(GENERATE, study_id), *(job_key(JUDGE, pk) for pk in judges)]
    return Job.objects.filter(_QUOTES_A_SERVER, key__in=keys)


def waiting_uploads(study: Study) -> QuerySet[Upload]:
    return study.uploads.filter(state__in=[Upload.State.READY, Upload.State.FAILED])


def discard_uploads(study: Study) -> None:
    """Each keeps sample rows for a day, and its files until it is imported."""
    waiting_uploads(study).delete()
    study.uploads.filter(state=Upload.State.DONE).delete()


def words_in_topic_names(study: Study, prompt_ids: Sequence[int]) -> set[str]:
    """Palate may have named a topic after one or two words of these prompts."""
    words = {word for topic in study.topics.filter(discovered=True) for word in _words_of(topic)}
    found: set[str] = set()
    for ids in in_chunks(prompt_ids):
        found |= _found_in(study.prompts.filter(pk__in=ids), words - found)
    return found


def rename_topics(study: Study, words: set[str]) -> None:
    """Those named after one of the `words` that no prompt has any more. A number would take a topic off the results."""
    gone = words - _found_in(study.prompts.shared(), words)
    erased = Count("placements", filter=Q(placements__prompt__erased_at__isnull=False))
    # A word names a topic only if two of its prompts share it. So any other name is from Palate's list of subjects.
    for topic in study.topics.filter(discovered=True).annotate(erased=erased).filter(erased__gte=2):
        if gone.intersection(_words_of(topic)):
            names = (f"Erased topic {number}" for number in count(1))
            topic.name = next(name for name in names if not study.topics.filter(name=name).exists())
            topic.save(update_fields=["name"])


def _words_of(topic: Topic) -> list[str]:
    return fold(topic.name).split(", ")


def _found_in(prompts: QuerySet[Prompt], words: set[str]) -> set[str]:
    found: set[str] = set()
    if words:
        for turns in prompts.values_list("turns", flat=True).iterator():
            text = fold(" ".join(turns))
            found.update(word for word in words if word in text)
            if found == words:
                break
    return found
