from django import template

from rankings import wording
from rankings.boards import Entry
from rankings.topics import placements

register = template.Library()
register.filter(wording.chance)
register.filter(wording.count_votes)
register.filter(placements.topic_sizes)


@register.filter
def rank_range(entry: Entry) -> str:
    return str(entry.rank_low) if entry.rank_low == entry.rank_high else f"{entry.rank_low}–{entry.rank_high}"
