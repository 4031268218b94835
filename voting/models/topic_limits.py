from dataclasses import dataclass

from django.db.models import BigIntegerField, Q, QuerySet
from django.db.models.functions import Coalesce

from studies.models import Prompt

# Its label, else where the topic job placed it. `voting.queries` says the same in SQL.
TOPIC_OF_PROMPT = Coalesce("topic", "placement__topic", output_field=BigIntegerField())


@dataclass(frozen=True)
class TopicLimits:
    """Which topics one person may be dealt, by id. False if nothing is kept from them."""

    given: frozenset[int] = frozenset()  # To their group. If there are any, a prompt without a topic is not dealt.
    stopped: frozenset[int] = frozenset()  # By themselves.

    def __bool__(self) -> bool:
        return bool(self.given or self.stopped)

    def allows(self, topic_id: int | None) -> bool:
        if topic_id in self.stopped:
            return False
        return not self.given or topic_id in self.given

    def narrow(self, prompts: QuerySet[Prompt]) -> QuerySet[Prompt]:
        """`allows` as a filter."""
        if not self:
            return prompts
        with_topic = prompts.alias(limited_topic=TOPIC_OF_PROMPT)
        if self.given:
            return with_topic.filter(Q(limited_topic__in=self.given - self.stopped))
        return with_topic.filter(Q(limited_topic__isnull=True) | ~Q(limited_topic__in=self.stopped))


NO_LIMITS = TopicLimits()
