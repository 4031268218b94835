from django import template
from django.utils.html import format_html, format_html_join

from rankings.boards import Entry
from rankings.stats import verdict
from rankings.stats.sentences import Piece
from rankings.topics.listing import list_topics

register = template.Library()
register.filter(verdict.chance)
register.filter(verdict.count_votes)
register.filter(list_topics)


@register.filter
def rank_range(entry: Entry) -> str:
    return str(entry.rank_low) if entry.rank_low == entry.rank_high else f"{entry.rank_low}–{entry.rank_high}"


@register.filter
def stress(pieces: list[Piece]) -> str:
    marked = [format_html("<strong>{}</strong>", text) if is_stressed else text for text, is_stressed in pieces]
    return format_html_join("", "{}", ([each] for each in marked))
