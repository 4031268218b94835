"""The API's route for win rates."""

from typing import Any, Literal

from ninja import Field, Query, Router, Schema

from accounts.access import Request
from jobs.refusals import Refusal
from judges.win_rates.asking import ask
from rankings.stats.win_rates import Ties
from studies.access import get_study_results

router = Router(tags=["Rankings"])


class WinRatesIn(Schema):
    baseline: str = Field("", description="A model's name. By default, the one that has met the most others.")
    by: Literal["", "people", "judges"] = Field("", description="By default people, if any has voted.")
    judge: str = Field("", description="Use this judge's verdicts alone.")
    dimension: str = Field("", description="By default, the dimensions of each model's own profile.")
    ties: Ties = Ties.HALF


class WinRateOut(Schema):
    model: str
    wins: int
    ties: int
    losses: int
    win_rate: float | None = Field(description="In percent. Null if no comparison counts.")
    low: float | None = Field(description="The 95% interval, clustered by prompt.")
    high: float | None
    prompts: int
    baseline: str
    by: Literal["people", "judges"]
    judges: list[str] = Field(description="Those averaged over.")
    dimensions: list[str] = Field(description="Those averaged over.")
    formula: str


@router.get("/studies/{slug}/win-rates", response=list[WinRateOut], summary="Win rates over a baseline")
def win_rates(request: Request, slug: str, asked: Query[WinRatesIn]) -> list[dict[str, Any]]:
    """One row for each other model, best first."""
    study = get_study_results(request.user, slug)
    question = ask(study, reader=request.user, **asked.dict())
    if question.is_withheld:
        raise Refusal("These win rates would show how one colleague voted. They appear once another has voted.")
    return question.records()
