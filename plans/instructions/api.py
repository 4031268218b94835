"""Each person's recommended model and instructions, for a gateway to route by."""

from django.db.models import QuerySet
from ninja import Field, Query, Router, Schema

from accounts.access import Request
from accounts.models import Person
from plans.adoption.in_force import plan_in_force
from plans.instructions.advice import Advice, Outcome, Status, advise
from rankings.boards import Entry, Results, TopicRanking
from rankings.parts import NEWCOMERS, TOPICS
from rankings.predictions import Basis, Predicted, Predictions
from rankings.wording import Verdict, leader_in_use, still_in_use, verdict
from studies.access import get_study_results
from studies.models import Contestant
from voting.models import Voter
from voting.visibility import Viewer

router = Router(tags=["Rankings"])


class RecommendationsIn(Schema):
    email: str = Field("", max_length=254, pattern=r"^[^\x00]*$", description="Only this person.")
    limit: int = Field(100, ge=1, le=500)
    offset: int = Field(0, ge=0, le=10**9)


class ChoiceOut(Schema):
    model: str | None = Field(description="First among the models still in use. Null before their first vote.")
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
    predicted_model: str | None = Field(description="Before their first vote, if there is a prediction.")
    predicted_from: Basis | None = Field(description="Their group's votes, or their own tasks. Null without one.")
    adopted_model: str | None = Field(description="Theirs in the adopted plan. Null if there is none.")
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
    """One item for each active person whose report you may read, and who has opened the study."""
    results = Results(get_study_results(request.user, slug))
    viewer = Viewer(results.study, request.user)
    voters = _list_voters(viewer)
    if asked.email:
        voters = voters.filter(person__email__iexact=asked.email)
    page = {voter.pk: voter.person for voter in voters[asked.offset : asked.offset + asked.limit] if voter.person}
    viewer.open_reports(page.values())
    predictions = Predictions(results, viewer)
    in_force = plan_in_force(results.study)
    invited = set(results.invited) if in_force else set()
    by_topic = results.people_part(TOPICS, among=page)
    from_tasks = results.people_part(NEWCOMERS, among=page)
    items = []
    for pk, advice in advise(results, page).items():
        person = page[pk]
        predicted = None if advice.board.votes else predictions.for_person(person, from_tasks.get(pk))
        adopted = in_force.seat_of_person(person, pk).model if in_force and person.pk in invited else None
        topics = results.topic_rankings(by_topic.get(pk))
        items.append(_recommendation(person.email, advice, predicted, adopted, topics))
    return RecommendationsOut(items=items, count=voters.count())


def _list_voters(viewer: Viewer) -> QuerySet[Voter]:
    """In the order in which they opened the study."""
    people = viewer.readable_people(Person.objects.filter(is_active=True))
    return viewer.study.voters.filter(person__in=people).select_related("person").order_by("pk")


def _recommendation(
    email: str, advice: Advice, predicted: Predicted | None, adopted: Contestant | None, topics: list[TopicRanking]
) -> RecommendationOut:
    predicted_in_use = still_in_use(predicted.ranking) if predicted else []
    return RecommendationOut(
        **dict(_choice(advice.board.ranking, advice.verdict)),
        email=email,
        predicted_model=predicted_in_use[0].contestant.name if predicted_in_use else None,
        predicted_from=predicted.basis if predicted and predicted_in_use else None,
        adopted_model=adopted.name if adopted else None,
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
