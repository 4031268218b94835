from django import template
from django.db.models import QuerySet

from accounts.models import JoinLink
from studies.deadlines import in_words
from studies.lifecycle import can_return_to_draft
from studies.models import Study
from voting.models import Vote
from voting.turnout.reminding import plan_of
from voting.turnout.standing import turnout_of

register = template.Library()
register.filter(in_words)
register.filter(can_return_to_draft)
register.simple_tag(turnout_of)
register.simple_tag(plan_of, name="reminder_plan_of")


@register.filter
def votes_cast_here(study: Study) -> int:
    return study.votes.ranked().filter(source=Vote.Source.PERSON).count()


@register.simple_tag
def join_links_into(study: Study) -> QuerySet[JoinLink]:
    """Those whose newcomers take part in it."""
    links = JoinLink.objects.select_related("group")
    return links if study.everyone else links.filter(group__studies=study)
