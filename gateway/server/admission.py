"""Letting a request in, under its person's rate limit and monthly allowance."""

import time
from collections.abc import Iterable

from gateway.allowances import Spent, renewal_day
from gateway.models import present_minute
from gateway.server import database
from gateway.server.callers import Caller
from gateway.server.directory import Directory
from gateway.server.errors import GatewayError
from gateway.server.ledger import Ledger
from gateway.server.meters import Meter
from gateway.server.tickets import Ticket, issue_ticket

_DO_NOT_RETRY = {"X-Should-Retry": "false"}  # OpenAI's clients would try any 429 again.


async def admit(caller: Caller, slug: str, directory: Directory, ledger: Ledger) -> Ticket:
    person = caller.require_person()
    minute = present_minute()

    def look_up() -> Ticket:
        return issue_ticket(caller, slug, directory, gateway=ledger.id, minute=minute)

    unwritten = ledger.unwritten(person.pk)
    ticket = await database.read(look_up)
    unwritten |= ledger.unwritten(person.pk)
    if _is_used_up(ticket, unwritten) and any(meter.is_stopped for meter in unwritten):
        # One that was written meanwhile has been counted twice.
        await ledger.write()
        ticket = await database.read(look_up)
        unwritten = ledger.unwritten(person.pk)
    _check_allowance(ticket, unwritten)
    _check_rate(ticket, ledger.requests_by(person.pk, minute))
    ledger.count_request(person.pk, minute)
    return ticket


def _is_used_up(ticket: Ticket, meters: Iterable[Meter]) -> bool:
    spent = sum((meter.spent for meter in meters), ticket.standing.spent)
    return ticket.standing.allowance.is_used_up_by(spent)


def _check_allowance(ticket: Ticket, unwritten: set[Meter]) -> None:
    if not _is_used_up(ticket, unwritten):
        return
    answered = [meter for meter in unwritten if meter.is_stopped or meter.usage]
    if not _is_used_up(ticket, answered):
        message = "Your requests under way may use up this month's allowance. Try again when they have finished."
        raise GatewayError(429, "rate_limit_exceeded", message, headers={"Retry-After": "5"})
    spent = sum((meter.spent for meter in answered), ticket.standing.spent)
    raise GatewayError(429, "insufficient_quota", _used_up(ticket, spent), headers=_DO_NOT_RETRY)


def _used_up(ticket: Ticket, spent: Spent) -> str:
    allowance = ticket.standing.allowance
    if spent.dollars >= allowance.monthly_dollars:
        amount = f"${allowance.monthly_dollars:,.2f}"
    else:
        amount = f"{allowance.monthly_tokens:,} tokens"
    return (
        f"You have used this month's allowance of {amount}. "
        f"It starts again on 1 {renewal_day():%B}, and an admin can raise it."
    )


def _check_rate(ticket: Ticket, requests_here: int) -> None:
    limit = ticket.standing.allowance.requests_a_minute
    if not limit:
        message = "An admin has set your limit to no requests at all."
        raise GatewayError(429, "rate_limit_exceeded", message, headers=_DO_NOT_RETRY)
    if requests_here + ticket.standing.requests_elsewhere >= limit:
        wait = 60 - int(time.time() % 60)
        message = f"You have reached your limit of {limit:,} a minute. Try again in {wait} s."
        raise GatewayError(429, "rate_limit_exceeded", message, headers={"Retry-After": str(wait)})
