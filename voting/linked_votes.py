"""An imported voter's votes count toward the goal of the member they are linked to."""

from django.db.models import Count, OuterRef, Q, Subquery
from django.db.models.functions import Coalesce

from studies.models import Study
from voting.models import Vote


def recount_linked_votes(study: Study) -> None:
    """Call it after a link or an import has changed, and before anything that locks the study's row, as a vote does."""
    theirs = Vote.objects.ranked().filter(voter__linked_to=OuterRef("pk"))
    count = theirs.values("voter__linked_to").annotate(count=Count("pk")).values("count")
    linked_to = study.voters.exclude(linked_to=None).values("linked_to")
    concerned = study.voters.filter(Q(pk__in=linked_to) | Q(linked_votes__gt=0))
    concerned.update(linked_votes=Coalesce(Subquery(count), 0))
