"""Which topic each prompt has, and what admins may do with topics."""

from collections import Counter
from collections.abc import Iterable
from typing import Any

from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import BigIntegerField, Count, QuerySet
from django.db.models.functions import Coalesce

from rankings.models import Placement
from rankings.stats.topic_numbers import is_numbered
from studies.models import Prompt, Study, Topic, name_key
from studies.revisions import mark_changed

MAX_NAME = 200


def with_topics(study: Study) -> QuerySet[Any]:
    """The study's prompts, each with `topic_pk`: its file's label, else where Palate placed it, else None."""
    return study.prompts.annotate(topic_pk=Coalesce("topic", "placement__topic", output_field=BigIntegerField()))


def unsorted_prompts() -> QuerySet[Prompt]:
    """Those with a text that the topic job has yet to look at."""
    return Prompt.objects.filter(topic=None, placement=None).exclude(turns=[])


def topic_sizes(study: Study) -> list[tuple[Topic, int]]:
    """The topics that have prompts, and how many."""
    counts = with_topics(study).values_list("topic_pk").annotate(Count("pk")).order_by()
    sizes = Counter(dict(counts))
    return [(topic, sizes[topic.pk]) for topic in study.topics.all() if sizes[topic.pk]]


def unnamed_among(topics: Iterable[Topic]) -> set[int]:
    """The ids of those that Palate only numbered. A file's own label is a name, whatever it looks like."""
    numbered = {topic.pk for topic in topics if is_numbered(topic.name)}
    labelled = Prompt.objects.filter(topic__in=numbered).values_list("topic", flat=True).order_by().distinct()
    return numbered - set(labelled)


@transaction.atomic
def rename_topic(topic: Topic, name: str) -> None:
    """From now on it is the admin's topic, which no later discovery replaces."""
    name = " ".join(name.split())
    if not 0 < len(name) <= MAX_NAME or "\0" in name:
        raise ValidationError(f"A topic's name must have 1 to {MAX_NAME} characters.")
    if unnamed_among([Topic(pk=topic.pk, name=name)]):
        raise ValidationError("A topic with only a number is left out of the results. Say what its prompts are about.")
    in_use = {other for other, _ in topic_sizes(topic.study)}
    for other in topic.study.topics.exclude(pk=topic.pk):
        if name_key(other.name) == name_key(name):
            if other in in_use:
                raise ValidationError(f"There is already a topic named '{other}'. You can merge the two.")
            other.delete()
    topic.name = name
    topic.discovered = False
    topic.save(update_fields=["name", "discovered"])


@transaction.atomic
def merge_topics(topic: Topic, *, into: Topic) -> None:
    if topic == into or topic.study_id != into.study_id:
        raise ValidationError("Choose two different topics to merge.")
    if unnamed_among([topic, into]) == {into.pk}:
        raise ValidationError("The second topic has no name yet. Name it first, or merge the other way round.")
    topic.prompts.update(topic=into)
    Placement.objects.filter(topic=topic).update(topic=into)
    Topic.objects.filter(pk=into.pk).update(discovered=False)
    topic.delete()
    mark_changed(into.study_id)
