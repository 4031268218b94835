from django import template

from gateway.connection import connection_for, instructions_switch
from gateway.readiness import can_connect, is_doubted_on_shared_servers, list_lacks
from gateway.usage import Use
from plans.money.pricing import write_money

register = template.Library()
register.filter(can_connect)
register.filter(is_doubted_on_shared_servers)
register.simple_tag(connection_for)
register.simple_tag(instructions_switch)
register.simple_tag(list_lacks)


@register.filter
def dollars(amount: float) -> str:
    return "under $0.01" if 0 < amount < 0.005 else write_money(amount, "USD")


@register.filter
def cost_of_use(use: Use) -> str:
    if use.dollars is None:
        return "Unknown"
    return f"At least {write_money(use.cost, 'USD')}" if use.unpriced else dollars(use.cost)
