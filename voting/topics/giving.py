"""Giving topics to groups, and what each group is then left with. What people have stopped is in no count here."""

from collections import Counter, defaultdict
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from functools import cached_property

from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import Count, Q

from accounts import audit
from accounts.models import Group, Person
from studies.access import people_in
from studies.locks import take_study
from studies.models import Study, Topic
from studies.revisions import mark_changed
from voting.models import TOPIC_OF_PROMPT, TopicLimits

TOPIC_GONE = "One of those topics no longer exists. Choose again."


@dataclass(frozen=True)
class Share:
    """One group's part of the prompt set."""

    group: Group
    people: int  # Who take part.
    topics: list[Topic]  # Empty if it gets every prompt.
    prompts: int
    answered: int  # Those that have a pair to deal.
    is_too_few: bool


class Shares:
    def __init__(self, study: Study) -> None:
        self.study = study
        self._prompts: Counter[int | None] = Counter()  # By topic id.
        self._answered: Counter[int | None] = Counter()
        in_play = study.prompts.in_play().exclude(turns=[])
        for topic_id, is_dealable, count in in_play.values_list(TOPIC_OF_PROMPT, "is_dealable").annotate(Count("pk")):
            self._prompts[topic_id] += count
            self._answered[topic_id] += count if is_dealable else 0

    @property
    def prompts(self) -> int:
        return self._prompts.total()

    @property
    def without_topic(self) -> int:
        return self._prompts[None]

    @cached_property
    def topics(self) -> list[tuple[Topic, int]]:
        """With the number of prompts. One that has lost its prompts is listed while some group still has it."""
        given = {topic for topics in self._given.values() for topic in topics}
        sizes = [(topic, self._prompts[topic.pk]) for topic in self.study.topics.all()]
        return [(topic, size) for topic, size in sizes if size or topic in given]

    @cached_property
    def by_group(self) -> list[Share]:
        """Groups that are invited or have someone who is, and any that still has topics."""
        people = dict(people_in(self.study).order_by().values_list("group").annotate(Count("pk")))
        groups = Group.objects.all()
        if not self.study.everyone:
            concerned = [pk for pk in (*people, *self._given) if pk]
            groups = groups.filter(Q(pk__in=concerned) | Q(pk__in=self.study.groups.all()))
        return [self._share_of(group, people.get(group.pk, 0)) for group in groups]

    @property
    def for_nobody(self) -> list[Topic]:
        """Topics that no one who takes part is dealt."""
        shares = [share for share in self.by_group if share.people]
        if not shares or people_in(self.study).filter(group=None).exists():
            return []
        if not all(share.topics for share in shares):
            return []
        dealt = {topic for share in shares for topic in share.topics}
        return [topic for topic, size in self.topics if size and topic not in dealt]

    def _share_of(self, group: Group, people: int) -> Share:
        topics = self._given.get(group.pk, [])
        limits = TopicLimits(given=frozenset(topic.pk for topic in topics))
        prompts = sum(count for topic_id, count in self._prompts.items() if limits.allows(topic_id))
        answered = sum(count for topic_id, count in self._answered.items() if limits.allows(topic_id))
        # With fewer prompts than votes, people meet some again, and a few lucky answers weigh heavily.
        is_too_few = bool(topics) and prompts < min(self.study.target_votes, self.prompts or 1)
        return Share(group, people, topics, prompts, answered, is_too_few)

    @cached_property
    def _given(self) -> dict[int, list[Topic]]:
        """By group id."""
        given = defaultdict(list)
        for topic in self.study.topics.prefetch_related("groups"):
            for group in topic.groups.all():
                given[group.pk].append(topic)
        return dict(given)


@transaction.atomic
def give_topics(study: Study, topic_ids: Mapping[Group, Collection[int]], *, by: Person) -> None:
    """Each of these groups gets exactly these of the study's topics. With none, it gets every prompt again."""
    take_study(study)
    # Locked, so that a merge or a discovery deletes none of them meanwhile.
    known = set(study.topics.select_for_update(no_key=True).order_by("pk").values_list("pk", flat=True))
    is_changed = False
    for group, ids in topic_ids.items():
        wanted = set(ids)
        if not wanted <= known:
            raise ValidationError(TOPIC_GONE)
        had = set(group.topics.filter(study=study).values_list("pk", flat=True))
        group.topics.remove(*(had - wanted))
        group.topics.add(*(wanted - had))
        is_changed |= had != wanted
    if is_changed:
        audit.record("groups' topics changed", by=by, detail=study.slug)
        mark_changed(study.pk)  # So that the ranking job writes new shortlists.
