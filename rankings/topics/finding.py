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
from rankings.topics.placements import unclaimed_topics, unsorted_prompts, with_topics
from studies.models import Prompt, Study, Topic, name_key
from studies.revisions import mark_changed

LEAST_PROMPTS = 12  # For two topics.
PROMPTS_A_RUN = 2000  # Embedding one takes about 14 ms. The sweep asks for further runs.
EXAMPLES_A_TOPIC = 30
ROWS_A_TRANSACTION = 200

# Files alone. Nothing was typed to sort it by, and a discovery would lump all such prompts with some topic.
_IS_WORDLESS = Q(has_files=True, turns__0="")


@dataclass(frozen=True)
class Texts:
    ids: list[int]
    texts: list[str]
    public: list[bool]


@dataclass(frozen=True)
class Discovery:
    names: list[str]
    labels: dict[int, int]  # By prompt's id, a position among the names.


def sort_prompts(run: Run, study_id: int) -> None:
    study = Study.objects.filter(pk=study_id).first()
    if not study:
        return
    _store(study, _topics_of_earlier_versions(study))
    without_topic: dict[int, int | None] = dict.fromkeys(_waiting(study))
    if not without_topic:
        return
    if _has_outgrown_its_topics(study):
        discovery = compute(discover, study_id)
        _store(study, _replace_discovered(study, discovery), is_seed=True)
    elif with_topics(study).filter(topic_pk__isnull=False).exists():
        _store(study, without_topic | compute(place, study_id))
    else:
        _store(study, without_topic)
        return
    mark_changed(study_id)


def discover(study_id: int) -> Discovery:
    sample = _texts(_open_to_discovery(study_id))
    found = _stats("discover_topics")(sample.texts, public=sample.public, use_embeddings=_embeddings())
    return Discovery(list(found.names), dict(zip(sample.ids, found.labels, strict=True)))


def place(study_id: int) -> dict[int, int | None]:
    """A topic's id, or None, for each waiting prompt's id."""
    study = Study.objects.get(pk=study_id)
    topic_of = _choose_examples(study)
    known = _texts(study.prompts.filter(pk__in=list(topic_of)[:PROMPTS_A_RUN]))
    new = _texts(study.prompts.filter(pk__in=_waiting(study)))
    if not (known.ids and new.ids):
        return {}
    examples = [(text, topic_of[pk]) for pk, text in zip(known.ids, known.texts, strict=True)]
    labels = _stats("place_texts")(new.texts, examples=examples, use_embeddings=_embeddings())
    return dict(zip(new.ids, labels, strict=True))


def _choose_examples(study: Study) -> dict[int, int]:
    """A few prompts from each topic, as the topic's id by the prompt's."""
    members: dict[int, list[int]] = defaultdict(list)
    sorted_prompts = with_topics(study).filter(topic_pk__isnull=False).exclude(turns=[])
    for pk, topic in sorted_prompts.order_by("pk").values_list("pk", "topic_pk"):
        members[topic].append(pk)
    fair_share = PROMPTS_A_RUN // max(len(members), 1)
    most = max(1, min(EXAMPLES_A_TOPIC, fair_share))
    chance = random.Random(0)
    topic_of = {}
    for topic, ids in members.items():
        for pk in chance.sample(ids, min(len(ids), most)):
            topic_of[pk] = topic
    return topic_of


def _stats(name: str) -> Any:
    """Looked up late, so that only the process which does the work loads scikit-learn."""
    return import_string(f"rankings.stats.topics.{name}")


def _embeddings() -> bool | None:
    return None if settings.EMBEDDINGS else False


def _waiting(study: Study) -> list[int]:
    return list(unsorted_prompts().filter(study=study).order_by("pk").values_list("pk", flat=True)[:PROMPTS_A_RUN])


def _topics_of_earlier_versions(study: Study) -> dict[int, int | None]:
    """A corrected prompt stays in its topic, and so with the groups that have that."""
    corrected = unsorted_prompts().filter(study=study, previous_version__placement__topic__isnull=False)
    return dict(corrected.values_list("pk", "previous_version__placement__topic"))


def _open_to_discovery(study_id: int) -> QuerySet[Prompt]:
    """Prompts with a label, or in a topic that someone has renamed, merged, given or stopped, stay where they are."""
    replaceable = unclaimed_topics(study_id).filter(discovered=True)
    free = Q(placement__topic=None) | Q(placement__topic__in=replaceable)
    return Prompt.objects.filter(free, study=study_id, topic=None).exclude(turns=[]).exclude(_IS_WORDLESS)


def _has_outgrown_its_topics(study: Study) -> bool:
    """Topics are found anew each time the prompts double, until a discovery has seen a full sample.

    Correcting or erasing a prompt of the set moves neither count, since new topics would move the rankings.
    """
    seeds = Placement.objects.filter(prompt__study=study, is_seed=True).count()
    if seeds >= PROMPTS_A_RUN:
        return False
    fresh = _open_to_discovery(study.pk).filter(previous_version=None).exclude(placement__is_seed=True).count()
    had_text = ~Q(turns=[]) | Q(is_private=False, erased_at__isnull=False)
    others = study.prompts.filter(had_text, previous_version=None).exclude(_IS_WORDLESS).count() - fresh
    return fresh >= max(LEAST_PROMPTS, others)


def _texts(prompts: QuerySet[Prompt]) -> Texts:
    """A random sample if there are too many. A shared task is not public either: its author may take it back."""
    rows = prompts.exclude(turns=[]).exclude(_IS_WORDLESS).order_by("place").values_list("pk", "turns", "author")
    sample = Texts(ids=[], texts=[], public=[])
    for pk, turns, author in rows[:PROMPTS_A_RUN]:
        sample.ids.append(pk)
        sample.texts.append(turns[0])
        sample.public.append(author is None)
    return sample


@transaction.atomic
def _replace_discovered(study: Study, discovery: Discovery) -> dict[int, int | None]:
    """Each prompt's topic. Those left out of the sample go back to waiting, and the next run places them."""
    free = set(_open_to_discovery(study.pk).values_list("pk", flat=True))  # An admin may have stepped in meanwhile.
    labels = {pk: label for pk, label in discovery.labels.items() if pk in free}
    Placement.objects.filter(prompt__in=_open_to_discovery(study.pk)).delete()
    unclaimed_topics(study.pk).filter(discovered=True, prompts=None).exclude(name__in=discovery.names).delete()
    if len(discovery.names) < 2:
        return dict.fromkeys(labels)
    topics = {name_key(topic.name): topic for topic in study.topics.all()}
    topic_ids = []
    for name in discovery.names:
        key = name_key(name)
        if key not in topics:
            topics[key] = study.topics.create(name=name, discovered=True)
        topic_ids.append(topics[key].pk)
    return {pk: topic_ids[label] for pk, label in labels.items()}


def _store(study: Study, topic_of: dict[int, int | None], *, is_seed: bool = False) -> None:
    """A prompt or topic that has gone in the meantime is passed over."""
    ids = sorted(topic_of)
    for start in range(0, len(ids), ROWS_A_TRANSACTION):
        with transaction.atomic():
            topics = {None, *Topic.objects.filter(study=study).values_list("pk", flat=True)}
            living = study.prompts.filter(pk__in=ids[start : start + ROWS_A_TRANSACTION]).values_list("pk", flat=True)
            rows = [Placement(pk=pk, topic_id=topic_of[pk], is_seed=is_seed) for pk in living if topic_of[pk] in topics]
            Placement.objects.bulk_create(rows, ignore_conflicts=True)
