from uuid import UUID

from django import template
from django.db.models import Q

from plans.decision.wording import count_points, signed
from plans.instructions.advice import Advice, Outcome, advise, outcomes_of
from plans.instructions.models import Trial
from rankings.boards import Results
from voting.models import Ballot, Voter

register = template.Library()
register.filter(count_points)
register.filter(signed)


@register.simple_tag
def advice_for(results: Results, voter: Voter) -> Advice:
    return advise(results, [voter.pk])[voter.pk]


@register.simple_tag
def trial_outcome(ballot_id: UUID) -> Outcome | None:
    """How the trial that this ballot belongs to stands."""
    ballot = Ballot.objects.select_related("left", "right", "voter__study").get(pk=ballot_id)
    trials = Trial.objects.filter(Q(variant=ballot.left.contestant_id) | Q(variant=ballot.right.contestant_id))
    return next(iter(outcomes_of(ballot.voter.study, trials)), None)
