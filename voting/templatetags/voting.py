from django import template

from studies.reasons import offered_in

register = template.Library()
register.filter("reasons_offered", offered_in)


@register.filter
def reply_time(milliseconds: int | None) -> str:
    return "time unknown" if milliseconds is None else f"{milliseconds / 1000:.1f} s"


@register.filter
def reply_cost(dollars: float | None) -> str:
    if dollars is None:
        return "cost unknown"
    if 0 < dollars < 0.0001:
        return "under $0.0001"
    return f"${dollars:.4f}" if 0 < dollars < 0.1 else f"${dollars:,.2f}"
