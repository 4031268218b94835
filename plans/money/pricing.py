"""What one person's use of a model costs in a month, in the plan's currency."""

from dataclasses import dataclass

from plans.models import Terms
from plans.money.volume import Volume
from plans.parts import Usage
from studies.models import Contestant, Study

SYMBOLS = {"USD": "$", "EUR": "€", "GBP": "£"}
WHOLE_FROM = 100  # Larger amounts are shown without cents.


@dataclass(frozen=True)
class Price:
    monthly: float | None
    is_per_seat: bool = False
    lacks_volume: bool = False  # It would be known if the admin gave the monthly volume.


def terms_of(study: Study) -> Terms:
    return Terms.objects.filter(study=study).first() or Terms(study_id=study.pk)


def price_of(model: Contestant, usage: Usage, terms: Terms, volume: Volume) -> Price:
    """A seat price comes first, since a model that is bought by the seat is still called by the token in a study."""
    if model.seat_price is not None:
        return Price(model.seat_price * terms.rate, is_per_seat=True)
    dollars = _dollars_a_message(model, usage, volume)
    if dollars is None:
        return Price(None)
    if volume.monthly_messages is None:
        return Price(None, lacks_volume=True)
    return Price(dollars * volume.monthly_messages * terms.rate)


def _dollars_a_message(model: Contestant, usage: Usage, volume: Volume) -> float | None:
    """By today's prices where the tokens are known, else by what its replies cost in the study."""
    tokens = volume if volume.input_tokens is not None else usage
    if model.endpoint_id:  # Only a live model has a price for cached tokens.
        by_tokens = model.live_model.cost_of(tokens.input_tokens, tokens.output_tokens, volume.cached_tokens)
    else:
        by_tokens = model.cost_of(tokens.input_tokens, tokens.output_tokens)
    return usage.cost if by_tokens is None else by_tokens


def write_money(amount: float, currency: str) -> str:
    decimals = 0 if amount >= WHOLE_FROM or round(float(amount), 2).is_integer() else 2
    symbol = SYMBOLS.get(currency, f"{currency}\N{NO-BREAK SPACE}")
    return f"{symbol}{amount:,.{decimals}f}"
