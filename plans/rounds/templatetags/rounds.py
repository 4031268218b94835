from django import template
from django.db.models import Q

from accounts.models import Person
from plans.rounds.outcomes import Outcome
from studies.models import Contestant, Study
from voting.models import Round

register = template.Library()


@register.simple_tag
def latest_round(study: Study) -> Outcome | None:
    """The one under way, or else the last to end. A cancelled one has nothing to say."""
    round_ = study.rounds.exclude(state=Round.State.CANCELLED).select_related("challenger").first()
    return Outcome(round_) if round_ else None


@register.simple_tag
def may_challenge(study: Study, user: Person) -> bool:
    return user.is_admin and not study.rounds.under_way().exists()


@register.simple_tag
def has_votes(study: Study) -> bool:
    return study.votes.ranked().exists()


@register.simple_tag
def untried_model(study: Study) -> Contestant | None:
    """The newest model, if it came after people had voted and no round has asked them about it."""
    ranked = study.votes.ranked()
    newest = study.contestants.in_play().order_by("position").last()
    if not newest or study.rounds.filter(challenger=newest).exclude(state=Round.State.CANCELLED).exists():
        return None
    cast_before = Q(batch=None, cast_at__lt=newest.created_at)
    imported_before = Q(batch__created_at__lt=newest.created_at) & ~Q(batch=newest.batch_id)
    return newest if ranked.filter(cast_before | imported_before).exists() else None
