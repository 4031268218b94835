"""A study's topics as its admin sees them."""

from dataclasses import dataclass

from django.db.models import F

from rankings.topics.placements import topic_sizes, unnamed_among
from studies.models import Prompt, Study, Topic


@dataclass(frozen=True)
class ListedTopic:
    topic: Topic
    size: int
    name: str  # Empty if Palate found none.

    def __str__(self) -> str:
        if self.name:
            return self.name
        return "Unnamed, with 1 prompt" if self.size == 1 else f"Unnamed, with {self.size:,} prompts"

    @property
    def example(self) -> str:
        """Something to name it by. Never a person's own task."""
        prompts = Prompt.objects.filter(placement__topic=self.topic, author=None, is_private=False)
        in_play_first = F("retired_at").desc(nulls_first=True)
        turns = prompts.exclude(turns=[]).order_by(in_play_first, "pk").values_list("turns", flat=True).first()
        return turns[0] if turns else ""


def list_topics(study: Study) -> list[ListedTopic]:
    """Those that have prompts, with the unnamed last."""
    sizes = topic_sizes(study)
    unnamed = unnamed_among(topic for topic, _ in sizes)
    listed = [ListedTopic(topic, size, "" if topic.pk in unnamed else topic.name) for topic, size in sizes]
    return sorted(listed, key=lambda each: not each.name)
