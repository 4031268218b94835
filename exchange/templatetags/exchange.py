from django import template

from exchange.importing.storing.bundles import counted

register = template.Library()
register.filter(counted)

# The readers name a command's options where the page has fields.
ON_A_PAGE = {
    "or map the columns": "or pick below what each column holds",
    " (--model)": "",
    "use --judge": "say so below",
}


@register.filter
def page_wording(message: str) -> str:
    for option, wording in ON_A_PAGE.items():
        message = message.replace(option, wording)
    return message
