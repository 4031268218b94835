from django import template

from studies.deadlines import in_words
from studies.lifecycle import can_return_to_draft
from studies.models import Study
from voting.models import Vote

register = template.Library()
register.filter(in_words)
register.filter(can_return_to_draft)


@register.filter
def votes_cast_here(study: Study) -> int:
    return study.votes.ranked().filter(source=Vote.Source.PERSON).count()
