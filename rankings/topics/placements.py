"""Which topic each prompt has, and what admins may do with topics."""

from collections.abc import Iterable
from typing import Any

from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import Count, Q, QuerySet

from rankings.models import Placement
from studies.locks import take_study
from studies.models import Prompt, Study, Topic, name_key
from studies.revisions import mark_changed
from studies.topic_numbers import is_numbered
from voting.models import TOPIC_OF_PROMPT

MAX_NAME = 200


def with_topics(study: Study) -> QuerySet[Any]:
    """The study's prompts, each with `topic_pk`: its file's label, else where Palate placed it, else None."""
    return study.prompts.annotate(topic_pk=TOPIC_OF_PROMPT)


def unsorted_prompts() -> QuerySet[Prompt]:
    """Those with a text that the topic job has yet to look at."""
    return Prompt.objects.filter(topic=None, placement=None).exclude(turns=[])


def topic_sizes(study: Study) -> list[tuple[Topic, int]]:
    """The topics that have prompts, and how many of those are neither retired nor erased. The rest may have votes."""
    standing = Count("pk", filter=Q(retired_at=None, erased_at=None))
    sizes = dict(with_topics(study).values_list("topic_pk").annotate(size=standing).order_by())
    return [(topic, sizes[topic.pk]) for topic in study.topics.all() if topic.pk in sizes]


def retired_topics(study: Study) -> list[int]:
    """The ids of those whose prompts are all retired or erased, and so can get no more votes."""
    return [topic.pk for topic, size in topic_sizes(study) if not size]


def unclaimed_topics(study_id: int) -> QuerySet[Topic]:
    """Those that no group has been given and no voter has stopped. Deleting another would change who is dealt what."""
    return Topic.objects.filter(study=study_id, groups=None, stops=None)


def delete_unused_topics(study_id: int) -> None:
    """For after prompts have gone. Discovered topics are left to the next discovery."""
    unclaimed_topics(study_id).filter(discovered=False, prompts=None, placements=None).delete()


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
            _hand_over(other, to=topic)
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
    take_study(into.study)  # Whoever gives, stops or tags with one of them waits.
    topic.prompts.update(topic=into)
    Placement.objects.filter(topic=topic).update(topic=into)
    Topic.objects.filter(pk=into.pk).update(discovered=False)
    _hand_over(topic, to=into)
    topic.delete()
    mark_changed(into.study_id)


def _hand_over(topic: Topic, *, to: Topic) -> None:
    """Before `topic` is deleted: groups that had it get the other, and whoever had stopped it has stopped the other."""
    to.groups.add(*topic.groups.all())
    topic.stops.exclude(voter__in=to.stops.values("voter")).update(topic=to)
