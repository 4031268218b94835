from django import template

from rankings.boards import Entry
from rankings.stats import verdict
from rankings.topics import placements

register = template.Library()
register.filter(verdict.chance)
register.filter(verdict.count_votes)
register.filter(placements.topic_sizes)


@register.filter
def rank_range(entry: Entry) -> str:
    return str(entry.rank_low) if entry.rank_low == entry.rank_high else f"{entry.rank_low}–{entry.rank_high}"
