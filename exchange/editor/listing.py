"""Prompts as the list and the API show them."""

from collections.abc import Sequence

from django.db.models import Count, OuterRef, Q, QuerySet, Subquery

from rankings.models import Placement
from studies.models import Prompt, Study


def described(study: Study) -> QuerySet[Prompt]:
    """The set, each with `answer_count` (of usable ones), `replaced_by` (the next version's id) and `placed_in`.

    The last names the topic where Palate has placed a prompt that was given none.
    """
    usable = Q(answers__usable_turns__gt=0, answers__contestant__owner=None)
    later = Prompt.objects.filter(previous_version=OuterRef("pk")).values("pk")[:1]
    placed = Placement.objects.filter(prompt=OuterRef("pk"), prompt__topic=None).values("topic__name")
    prompts = study.prompts.shared().prefetch_related("topic").annotate(placed_in=Subquery(placed))
    return prompts.annotate(answer_count=Count("answers", filter=usable), replaced_by=Subquery(later))


class Listing:
    """For a paginator. Only the slice that is asked for is loaded."""

    def __init__(self, study: Study, ids: Sequence[int]) -> None:
        self._study = study
        self._ids = ids

    def __len__(self) -> int:
        return len(self._ids)

    def __getitem__(self, part: slice) -> list[Prompt]:
        ids = self._ids[part]
        prompts = described(self._study).in_bulk(ids)
        return [prompts[pk] for pk in ids if pk in prompts]
