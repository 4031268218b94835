from django import template

from accounts.models import Person
from gateway.kept.listing import listed_requests
from gateway.kept.models import KeptRequest
from studies.models import Study

register = template.Library()

OFFERED_BESIDE_VOTING = 3


@register.filter
def has_adopted_plan(study: Study) -> bool:
    return study.adoptions.exists()


@register.simple_tag
def latest_requests(person: Person, study: Study) -> list[KeptRequest]:
    if not study.is_open or not study.daily_limit:
        return []
    return list(listed_requests(person, study)[:OFFERED_BESIDE_VOTING])
