from django import template

from reports.charts import interval_rows
from reports.preferring import find_lead
from reports.tabs import Tabs, find_tabs
from studies.models import Study

register = template.Library()
register.filter(interval_rows)
register.filter(find_lead)


@register.simple_tag(takes_context=True)
def study_tabs(context: template.RequestContext, study: Study) -> Tabs:
    document = context.get("document")
    about = document.voter if document else context.get("voter")
    return find_tabs(context["request"], study, about)
