from django import template
from django.utils.html import format_html
from django.utils.safestring import SafeString, mark_safe

from jobs.leases import has_worker
from studies import access
from studies.answering.estimates import dollars
from studies.markdown.direction import direction_of
from studies.markdown.rendering import render_markdown
from studies.markdown.verbatim import render_as_typed
from studies.models import Contestant, Study

register = template.Library()
register.filter(access.sees_results)
register.filter(access.takes_part)
register.filter(dollars)
register.filter(has_worker)
register.filter("direction", direction_of)

COLOURS = 10  # The classes c0 to c9 in palate.css.


@register.filter
def markdown(text: str) -> SafeString:
    return mark_safe(render_markdown(text))


@register.filter
def as_typed(text: str) -> SafeString:
    return mark_safe(render_as_typed(text))


@register.filter
def colour(contestant: Contestant) -> str:
    return f"c{contestant.position % COLOURS}"


@register.filter
def model_name(contestant: Contestant) -> SafeString:
    """A model's name behind its colour."""
    return format_html('<span class="model {}">{}</span>', colour(contestant), contestant.name)


@register.filter
def has_live_pair(study: Study) -> bool:
    return study.contestants.live().count() >= 2
