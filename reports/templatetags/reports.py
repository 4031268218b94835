from django import template

from reports.charts import interval_rows

register = template.Library()
register.filter(interval_rows)
