from django import template

from judges.verdicts import judges_of
from studies.models import Study

register = template.Library()


@register.filter
def has_judges(study: Study) -> bool:
    return judges_of(study).exists()
