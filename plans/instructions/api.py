"""Each person's recommended model and instructions, for a gateway to route by."""

from typing import Any

from django.db.models import F, OuterRef, Q, QuerySet, Subquery
from ninja import Field, Query, Router, Schema

from accounts.access import Request
from accounts.models import Person
from plans.instructions.advice import Advice, Outcome, Status, advise
from rankings.boards import Board, Entry, Results, TopicRanking
from rankings.parts import NEWCOMERS, TOPICS
from rankings.predictions import Basis, Predicted, Predictions
from rankings.wording import Verdict, leader_in_use, still_in_use, verdict
from studies.access import get_study_results, people_in
from voting.visibility import Viewer

router = Router(tags=["Rankings"])


class RecommendationsIn(Schema):
    email: str = Field("", max_length=254, pattern=r"^[^\x00]*$", description="Only this person.")
    limit: int = Field(100, ge=1, le=500)
    offset: int = Field(0, ge=0, le=10**9)


class ChoiceOut(Schema):
    model: str | None = Field(description="First among the models still in use. Null without votes or a prediction.")
    model_id: str | None = Field(description="What its endpoint calls it. Null unless it is a live model.")
    leads: bool = Field(description="False in a dead heat, or if some models never met: another would do as well.")
    clear: bool = Field(description="Whether `model` is probably the best of all, after at least 5 votes.")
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
    predicted_from: Basis | None = Field(description="Null unless they have not voted, and `model` is a prediction.")
    good_enough: list[str] = Field(description="The models that suit them, best first. Empty until that is settled.")
    topics: list[TopicChoiceOut]
    instructions: str = Field(description="To follow the model's own system prompt. Empty if there are none.")
    instructions_status: Status = Field(
        description="A draft is one that the person has not saved. The last three are what their blind test found."
    )
    test: TrialOut | None


class RecommendationsOut(Schema):
    items: list[RecommendationOut]
    count: int


@router.get(
    "/studies/{slug}/recommendations", response=RecommendationsOut, summary="Each person's model and instructions"
)
def recommendations(request: Request, slug: str, asked: Query[RecommendationsIn]) -> RecommendationsOut:
    """One item for each active person whose report you may read, and who has opened the study or has a prediction."""
    results = Results(get_study_results(request.user, slug))
    viewer = Viewer(results.study, request.user)
    predictions = Predictions(results, viewer)
    people = _list_people(viewer, predictions)
    if asked.email:
        people = people.filter(email__iexact=asked.email)
    page = list(people[asked.offset : asked.offset + asked.limit])
    voter_ids = [person.voter_pk for person in page if person.voter_pk]
    by_topic = results.people_part(TOPICS, among=voter_ids)
    from_tasks = results.people_part(NEWCOMERS, among=voter_ids)
    advised = advise(results, voter_ids)
    items = []
    for person in page:
        pk = person.voter_pk
        advice = advised.get(pk) or Advice(Board(results.contestants), lines=[], saved=None, outcomes=[])
        predicted = None if advice.board.votes else predictions.for_person(person, from_tasks.get(pk))
        items.append(_recommendation(person.email, advice, predicted, results.topic_rankings(by_topic.get(pk))))
    return RecommendationsOut(items=items, count=people.count())


def _list_people(viewer: Viewer, predictions: Predictions) -> QuerySet[Any]:
    """Each with their `voter_pk`, in the order in which they opened the study. Those who never did come last."""
    study = viewer.study
    voter_pk = Subquery(study.voters.filter(person=OuterRef("pk")).values("pk"))
    predicted = people_in(study).filter(group__in=predictions.visible_groups())
    people = Person.objects.filter(is_active=True).annotate(voter_pk=voter_pk)
    people = people.filter(Q(voter_pk__isnull=False) | Q(pk__in=predicted))
    if viewer.groups is not None:
        people = people.filter(Q(pk=viewer.reader.pk) | Q(group__in=viewer.groups))
    return people.order_by(F("voter_pk").asc(nulls_last=True), "pk")


def _recommendation(
    email: str, advice: Advice, predicted: Predicted | None, topics: list[TopicRanking]
) -> RecommendationOut:
    ranking = predicted.ranking if predicted else advice.board.ranking
    return RecommendationOut(
        **dict(_choice(ranking, advice.verdict)),
        email=email,
        predicted_from=predicted.basis if predicted else None,
        good_enough=advice.verdict.good_enough,
        topics=[_topic_choice(each) for each in topics],
        instructions=advice.text,
        instructions_status=advice.status,
        test=_trial(advice.outcome) if advice.outcome else None,
    )


def _trial(outcome: Outcome) -> TrialOut:
    result = outcome.result
    assert result.rate is not None  # An outcome has a vote, and a tie counts as half a win.
    return TrialOut(**vars(result), model=outcome.trial.base.name, win_rate=result.rate)


def _topic_choice(found: TopicRanking) -> TopicChoiceOut:
    said = verdict(found.ranking, votes=found.votes, whose="their")
    return TopicChoiceOut(**dict(_choice(found.ranking, said)), topic=found.topic.name)


def _choice(ranking: list[Entry], said: Verdict) -> ChoiceOut:
    in_use = still_in_use(ranking)
    # A gateway needs somewhere to send a request, even in a dead heat.
    model = in_use[0].contestant if in_use else None
    return ChoiceOut(
        model=model.name if model else None,
        model_id=model.model_id if model and model.endpoint_id else None,
        leads=leader_in_use(ranking) is not None and not said.found.all_bad,
        clear=said.pick is not None,
        votes=said.found.votes,
    )
