"""How a run's size and cost are estimated and put into words, for answers and verdicts alike."""

from collections.abc import Sequence

CHARS_PER_TOKEN = 4


def dollars(amount: float) -> str:
    return "under $0.01" if _is_under_a_cent(amount) else f"${amount:,.2f}"


def counted(number: int, noun: str) -> str:
    return f"1 {noun}" if number == 1 else f"{number:,} {noun}s"


def describe_cost(size: str, cost: float | None, unpriced: Sequence[str] = ()) -> str:
    """`size` is such as "12 calls". `unpriced` names the models that `cost` leaves out."""
    if cost is None:
        return f"{size}, at an unknown cost: no prices are set."
    amount = dollars(cost) if _is_under_a_cent(cost) else f"about {dollars(cost)}"
    if unpriced:
        return f"{size}, for {amount}, plus an unknown cost for {', '.join(unpriced)}."
    return f"{size}, for {amount}."


def _is_under_a_cent(amount: float) -> bool:
    return 0 < amount < 0.01
