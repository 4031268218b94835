import json
from typing import Any
from uuid import UUID

from django import template
from django.utils.html import format_html
from django.utils.safestring import SafeString, mark_safe

from jobs.leases import has_worker
from studies import access
from studies.answering.estimates import dollars
from studies.files.attaching import MOST_FILES
from studies.files.reading import limits
from studies.markdown.direction import direction_of
from studies.markdown.drafts import Views, render_draft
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


@register.simple_tag
def both_views(text: str, *, is_growing: bool = False) -> Views:
    if is_growing:
        views = render_draft(text)
    else:
        views = Views(render_markdown(text), render_as_typed(text), direction_of(text))
    return Views(mark_safe(views.formatted), mark_safe(views.plain), views.direction)


@register.filter
def as_typed(text: str) -> SafeString:
    return mark_safe(render_as_typed(text))


@register.filter
def as_json(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False, indent=2)


@register.simple_tag
def file_limits() -> dict[str, Any]:
    """`any_id` holds a file's place in an address that a script completes."""
    return {"mb": limits.FILE_MB, "files": MOST_FILES, "any_id": UUID(int=0)}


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
