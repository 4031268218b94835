from django import template

from judges.verdicts import judges_of
from studies.head_start import head_start_name
from studies.models import Study

register = template.Library()
register.filter(head_start_name)


@register.filter
def has_judges(study: Study) -> bool:
    return judges_of(study).exists()
