"""Each person's recommended model and instructions, for a gateway to route by."""

from typing import Literal

from ninja import Field, Query, Router, Schema

from accounts.access import Request
from plans.instructions.advice import Advice, advise, is_settled, leader
from rankings.boards import Entry, Json, Results
from rankings.models import PersonAnalysis
from studies.access import get_study_results
from voting.visibility import Viewer

router = Router(tags=["Rankings"])


class RecommendationsIn(Schema):
    email: str = Field("", max_length=254, pattern=r"^[^\x00]*$", description="Only this person.")
    limit: int = Field(100, ge=1, le=500)
    offset: int = Field(0, ge=0, le=10**9)


class ChoiceOut(Schema):
    model: str | None = Field(description="The leader among the models still in use. Null before their first vote.")
    model_id: str | None = Field(description="What its endpoint calls it. Null unless it is a live model.")
    clear: bool = Field(description="False while it is too early or too close to call.")
    votes: int


class TopicChoiceOut(ChoiceOut):
    topic: str


class TrialOut(Schema):
    model: str = Field(description="The model that answered with and without the instructions.")
    wins: int
    ties: int
    losses: int
    win_rate: float = Field(description="Of the model with the instructions, in percent. A tie is half a win.")
    low: float = Field(description="The 95% interval.")
    high: float


class RecommendationOut(ChoiceOut):
    email: str
    topics: list[TopicChoiceOut]
    instructions: str = Field(description="To follow the model's own system prompt. Empty if there are none.")
    instructions_status: Literal["none", "draft", "untested", "unclear", "better", "worse"] = Field(
        description="A draft is one that the person has not saved. The last three are what their blind test found."
    )
    test: TrialOut | None


class RecommendationsOut(Schema):
    items: list[RecommendationOut]
    count: int


@router.get(
    "/studies/{slug}/recommendations", response=RecommendationsOut, summary="Each person's model and instructions"
)
def recommendations(request: Request, slug: str, asked: Query[RecommendationsIn]) -> Json:
    """One item for each active person who has opened the study, and whose report you may read."""
    results = Results(get_study_results(request.user, slug))
    voters = results.study.voters.filter(person__is_active=True).order_by("pk")
    readable = Viewer(results.study, request.user).readable
    if readable is not None:
        voters = voters.filter(pk__in=readable)
    if asked.email:
        voters = voters.filter(person__email__iexact=asked.email)
    emails = dict(voters.values_list("pk", "person__email")[asked.offset : asked.offset + asked.limit])
    topics = dict(PersonAnalysis.objects.filter(pk__in=emails).values_list("pk", "parts__topics"))
    items = [
        {"email": emails[pk], "topics": _topics(results, topics.get(pk))} | _recommendation(advice)
        for pk, advice in advise(results, emails).items()
    ]
    return {"items": items, "count": voters.count()}


def _recommendation(advice: Advice) -> Json:
    test = None
    if outcome := advice.outcome:
        test = vars(outcome.result) | {"model": outcome.trial.base.name, "win_rate": outcome.result.rate}
    instructions = {"instructions": advice.text, "instructions_status": advice.status, "test": test}
    return _choice(advice.board.ranking, advice.board.votes) | instructions


def _topics(results: Results, found: Json | None) -> list[Json]:
    return [{"topic": each.topic.name} | _choice(each.ranking, each.votes) for each in results.topic_rankings(found)]


def _choice(ranking: list[Entry], votes: int) -> Json:
    model = leader(ranking)
    return {
        "model": model.name if model else None,
        "model_id": model.model_id if model and model.endpoint_id else None,
        "clear": is_settled(ranking, votes),
        "votes": votes,
    }
