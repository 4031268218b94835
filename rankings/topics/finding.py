"""The job that gives unlabelled prompts a topic: by discovering topics, or by placing prompts among those there are."""

import random
from collections import defaultdict
from dataclasses import dataclass
from typing import Any

from django.conf import settings
from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils.module_loading import import_string

from jobs.isolation import compute
from jobs.leases import Run
from rankings.models import Placement
from rankings.topics.placements import unsorted_prompts, with_topics
from studies.models import Prompt, Study, Topic, name_key
from studies.revisions import mark_changed

LEAST_PROMPTS = 12  # For two topics.
PROMPTS_A_RUN = 2000  # Embedding one takes about 14 ms. The sweep asks for further runs.
EXAMPLES_A_TOPIC = 30
ROWS_A_TRANSACTION = 200


@dataclass(frozen=True)
class Texts:
    ids: list[int]
    texts: list[str]
    public: list[bool]


def sort_prompts(run: Run, study_id: int) -> None:
    study = Study.objects.filter(pk=study_id).first()
    if not study or not (waiting := _waiting(study)):
        return
    if _has_outgrown_its_topics(study):
        names, labels = compute(f"{__name__}.discover", study_id)
        _store(study, _replace_discovered(study, names, labels), is_seed=True)
    elif with_topics(study).filter(topic_pk__isnull=False).exists():
        _store(study, dict.fromkeys(waiting) | dict(compute(f"{__name__}.place", study_id)))
    else:
        _store(study, dict.fromkeys(waiting))
        return
    mark_changed(study_id)


def discover(study_id: int) -> tuple[list[str], list[tuple[int, int]]]:
    """Topics' names, and for each prompt's id a position among them."""
    sample = _texts(_open_to_discovery(study_id))
    found = _stats("discover_topics")(sample.texts, public=sample.public, use_embeddings=_embeddings())
    return list(found.names), list(zip(sample.ids, found.labels, strict=True))


def place(study_id: int) -> list[tuple[int, int | None]]:
    """A topic's id, or None, for each waiting prompt's id."""
    study = Study.objects.get(pk=study_id)
    members: dict[int, list[int]] = defaultdict(list)
    sorted_prompts = with_topics(study).filter(topic_pk__isnull=False).exclude(turns=[])
    for pk, topic in sorted_prompts.order_by("pk").values_list("pk", "topic_pk"):
        members[topic].append(pk)
    shuffle, most = random.Random(0), max(1, min(EXAMPLES_A_TOPIC, PROMPTS_A_RUN // max(len(members), 1)))
    topic_of = {pk: topic for topic, ids in members.items() for pk in shuffle.sample(ids, min(len(ids), most))}
    known, new = (_texts(study.prompts.filter(pk__in=ids)) for ids in (list(topic_of)[:PROMPTS_A_RUN], _waiting(study)))
    examples = [(text, topic_of[pk]) for pk, text in zip(known.ids, known.texts, strict=True)]
    labels = _stats("place_texts")(new.texts, examples=examples, use_embeddings=_embeddings())
    return list(zip(new.ids, labels, strict=True))


def _stats(name: str) -> Any:
    """Looked up late, so that only the process which does the work loads scikit-learn."""
    return import_string(f"rankings.stats.topics.{name}")


def _embeddings() -> bool | None:
    return None if settings.EMBEDDINGS else False


def _waiting(study: Study) -> list[int]:
    return list(unsorted_prompts().filter(study=study).order_by("pk").values_list("pk", flat=True)[:PROMPTS_A_RUN])


def _open_to_discovery(study_id: int) -> QuerySet[Prompt]:
    """Prompts with a file's label, or in a topic that an admin has renamed or merged, stay where they are."""
    free = Q(placement__topic=None) | Q(placement__topic__discovered=True)
    return Prompt.objects.filter(free, study=study_id, topic=None).exclude(turns=[])


def _has_outgrown_its_topics(study: Study) -> bool:
    """Topics are found anew each time the prompts double, until a discovery has seen a full sample."""
    free = _open_to_discovery(study.pk)
    seeds = Placement.objects.filter(prompt__study=study, is_seed=True).count()
    fresh = free.exclude(placement__is_seed=True).count()
    return seeds < PROMPTS_A_RUN and fresh >= max(LEAST_PROMPTS, study.prompts.exclude(turns=[]).count() - fresh)


def _texts(prompts: QuerySet[Prompt]) -> Texts:
    """A random sample if there are too many. A shared task is not public either: its author may take it back."""
    rows = list(prompts.exclude(turns=[]).order_by("place").values_list("pk", "turns", "author")[:PROMPTS_A_RUN])
    return Texts([row[0] for row in rows], [row[1][0] for row in rows], [row[2] is None for row in rows])


@transaction.atomic
def _replace_discovered(study: Study, names: list[str], labels: list[tuple[int, int]]) -> dict[int, int | None]:
    """Each prompt's topic. Those left out of the sample go back to waiting, and the next run places them."""
    free = set(_open_to_discovery(study.pk).values_list("pk", flat=True))  # An admin may have stepped in meanwhile.
    Placement.objects.filter(prompt__in=_open_to_discovery(study.pk)).delete()
    study.topics.filter(discovered=True, prompts=None).exclude(name__in=names).delete()
    if len(names) < 2:
        return {pk: None for pk, _ in labels if pk in free}
    topics = {name_key(topic.name): topic for topic in study.topics.all()}
    for name in names:
        if name_key(name) not in topics:
            topics[name_key(name)] = study.topics.create(name=name, discovered=True)
    return {pk: topics[name_key(names[label])].pk for pk, label in labels if pk in free}


def _store(study: Study, topic_of: dict[int, int | None], *, is_seed: bool = False) -> None:
    """A prompt or topic that has gone in the meantime is passed over."""
    ids = sorted(topic_of)
    for start in range(0, len(ids), ROWS_A_TRANSACTION):
        with transaction.atomic():
            topics = {None, *Topic.objects.filter(study=study).values_list("pk", flat=True)}
            living = study.prompts.filter(pk__in=ids[start : start + ROWS_A_TRANSACTION]).values_list("pk", flat=True)
            rows = [Placement(pk=pk, topic_id=topic_of[pk], is_seed=is_seed) for pk in living if topic_of[pk] in topics]
            Placement.objects.bulk_create(rows, ignore_conflicts=True)
