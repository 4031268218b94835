from django import template

from exchange.importing.storing.bundles import counted

register = template.Library()
register.filter(counted)
