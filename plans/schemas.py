"""What the plan's routes take and give."""

from datetime import datetime

from ninja import Field, Schema
from pydantic import StrictFloat, StrictInt

from plans.adoption.adopting import MOST_OVERRIDES
from plans.adoption.in_force import SeatReason
from plans.drawing.plan import SeatBasis
from plans.money.volume import VolumeBasis
from studies.schemas import NO_NUL, without_defaults


class GroupOut(Schema):
    name: str = Field(description="Empty for the people in no group.")
    model: str
    people: int = Field(description="Its headcount, exceptions included.")
    exceptions: int = Field(description="Among the people who are listed for you.")
    follows_team: bool = Field(description="True if it has no ranking of its own.")


class SeatOut(Schema):
    email: str | None = Field(description="Null for a voter whom a file names in another way.")
    name: str
    group: str
    model: str
    basis: SeatBasis = Field(description="A non-voter's and a withheld person's is `group` or `team`.")


class OptionOut(Schema):
    name: str
    seats: dict[str, int] = Field(description="How many people get each model.")
    monthly_cost: float | None
    saving: float | None = Field(description="For a month, against today. Negative if it costs more.")
    preferred: float | None = Field(description="How many times in 100 people would prefer it to today's model.")
    over_budget: bool


class AdoptedSeatOut(Schema):
    email: str | None
    name: str
    group: str
    model: str | None = Field(description="Null if the model has been removed with its import.")
    basis: SeatReason


class AdoptedOut(Schema):
    adopted_at: datetime
    votes: int = Field(description="How many the plan covered then.")
    models: list[str]
    people: list[AdoptedSeatOut]
    monthly_cost: float | None = Field(description="At today's prices. Null if unknown.")
    over_budget: bool
    objections: list[str] = Field(description="What speaks against it now, as sentences.")


class EvidenceOut(Schema):
    people: int
    requests: int
    weeks: int = Field(description="Of the person who was measured longest.")


class VolumeOut(Schema):
    basis: VolumeBasis = Field(description="Measured by the gateway, or given by an admin in the plan's terms.")
    monthly_messages: int | None = Field(description="From each person.")
    input_tokens: int | None = Field(description="Of one message. If null, each model's average in the study counts.")
    cached_tokens: int = Field(description="Among the input tokens.")
    output_tokens: int | None
    evidence: EvidenceOut | None = Field(description="What was measured. Null if the basis is `given`.")


class PlanOut(Schema):
    votes: int = Field(description="How many votes it covers.")
    summary: str = Field(description="The advice, or why there is none. The lists are then empty.")
    reasons: list[str] = Field(default=[], description="Why it departs from the top of the team's ranking.")
    too_early: bool = Field(default=True, description="True while there are so few votes that it is only a guess.")
    models: list[str] = Field(default=[], description="The ones to get, the one with most people first.")
    groups: list[GroupOut] = []
    people: list[SeatOut] = Field(default=[], description="Everyone, or those of the groups that you manage.")
    monthly_cost: float | None = Field(default=None, description="In `currency`. Null if unknown.")
    currency: str
    volume: VolumeOut = Field(description="What the costs of models that are paid by the token rest on.")
    options: list[OptionOut] = Field(default=[], description="The recommended one first.")
    adopted: AdoptedOut | None = Field(description="The plan in force.")


class AdoptIn(Schema):
    groups: dict[str, str] = Field(default={}, max_length=1000, description="A model by group name. '' is no group.")
    people: dict[str, str] = Field(default={}, max_length=MOST_OVERRIDES, description="A model by address.")
    exceptions: bool = Field(default=True, description="False gives the plan's exceptions their group's model.")

    model_config = {"extra": "forbid"}


class PricesFields(Schema):
    """In US dollars."""

    seat_price: StrictFloat | None = Field(default=None, description="For one person and month.")
    input_price: StrictFloat | None = Field(default=None, description="For a million tokens.")
    output_price: StrictFloat | None = None

    model_config = {"extra": "forbid", "json_schema_extra": without_defaults}


class TermsFields(Schema):
    """In a PATCH, only the fields that are sent change."""

    currency: str = Field(default="USD", max_length=10, pattern=NO_NUL, description="A three-letter code.")
    rate: StrictFloat | None = Field(default=None, description="One US dollar in that currency.")
    monthly_messages: StrictInt | None = Field(default=None, description="From each person.")
    input_tokens: StrictInt | None = Field(default=None, description="Of a typical message.")
    output_tokens: StrictInt | None = None
    todays_model: str | None = Field(default=None, max_length=200, pattern=NO_NUL, description="A model's name.")
    todays_cost: StrictFloat | None = Field(default=None, description="For a month, in that currency.")
    budget: StrictFloat | None = Field(default=None, description="For a month, in that currency.")
    prices: dict[str, PricesFields] = Field(default={}, max_length=500, description="By a model's name.")

    model_config = {"extra": "forbid", "json_schema_extra": without_defaults}
