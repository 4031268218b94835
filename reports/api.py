"""The API's ranking routes."""

from django.core.exceptions import PermissionDenied
from django.http import Http404
from ninja import Field, Router, Schema

from accounts.access import Request
from accounts.models import Person
from rankings.boards import Board, Entry, Results, TopicRanking
from rankings.parts import NEWCOMERS, PICKS, TOPICS
from rankings.wording import taste_in_words, verdict_on
from studies.access import get_study_results, takes_part
from voting.models import Voter
from voting.visibility import Viewer

router = Router(tags=["Rankings"])


class EntryOut(Schema):
    model: str
    rating: float
    low: float
    high: float
    p_best: float
    votes: int
    rank_low: int = Field(description="The best rank that the votes allow, from 1.")
    rank_high: int
    comparable: bool = Field(description="False if the model never met the largest group of models.")
    retired: bool


class RankingOut(Schema):
    votes: int = Field(description="How many votes the snapshot covers; 0 before the first.")
    ranking: list[EntryOut] = Field(description="Best first, with 95% intervals.")
    style_controlled: list[EntryOut] = Field(description="Without length and formatting. Empty without texts.")
    good_enough: list[str] = Field(
        description="The models in use within 15 points of the best of them, best first. Empty until that is settled."
    )
    unrated: list[str]
    bradley_terry: dict[str, float]
    elo: dict[str, float]


class TeamRankingOut(RankingOut):
    summary: str = Field(description="The sentence that opens the team's page.")
    recommended: str | None = Field(description="Null unless one model in use is probably the best.")


class PersonRankingOut(RankingOut):
    differs: bool = Field(description="From the team, by more than chance explains.")
    votes_needed: int | None = Field(description="To settle the top pick: 0 if settled, null if over 500 or unknown.")
    excluded: bool = Field(description="From the team's result.")
    predicted_ranking: list[EntryOut] = Field(description="From their own prompts, before their first vote; or empty.")


class TopicOut(Schema):
    topic: str
    votes: int
    ranking: list[EntryOut] = Field(description="The three leaders.")


class ReportOut(PersonRankingOut):
    email: str
    summary: str = Field(description="The sentence that opens the report's page.")
    recommended: str | None = Field(description="Null unless one model in use is probably the best.")
    taste: list[str] = Field(description="Only what the votes clearly show.")
    topics: list[TopicOut]
    team: TeamRankingOut


def _entries_out(ranking: list[Entry]) -> list[EntryOut]:
    return [
        EntryOut(
            model=entry.contestant.name,
            comparable=not entry.group,
            retired=entry.contestant.retired_at is not None,
            **vars(entry),
        )
        for entry in ranking
    ]


def _ranking_out(board: Board) -> RankingOut:
    return RankingOut(
        votes=board.votes,
        ranking=_entries_out(board.ranking),
        style_controlled=_entries_out(board.style_controlled),
        good_enough=verdict_on(board, whose="the").good_enough,
        unrated=[contestant.name for contestant in board.unrated],
        bradley_terry={entry.contestant.name: entry.bradley_terry for entry in board.classic},
        elo={entry.contestant.name: entry.elo for entry in board.classic},
    )


def _team_out(results: Results) -> TeamRankingOut:
    board = results.team()
    call = verdict_on(board, whose="the team’s")
    recommended = call.pick.name if call.pick else None
    return TeamRankingOut(summary=call.sentence, recommended=recommended, **dict(_ranking_out(board)))


def _person_out(results: Results, voter: Voter | None, board: Board) -> PersonRankingOut:
    prediction = None if board.votes else results.person_part(voter, NEWCOMERS)
    predicted = results.entries(prediction.ranking) if prediction else []
    return PersonRankingOut(
        differs=board.differs,
        votes_needed=board.votes_needed,
        excluded=board.excluded,
        predicted_ranking=_entries_out(predicted),
        **dict(_ranking_out(board)),
    )


def _topic_out(found: TopicRanking) -> TopicOut:
    return TopicOut(topic=found.topic.name, votes=found.votes, ranking=_entries_out(found.ranking))


@router.get("/studies/{slug}/rankings/me", response=PersonRankingOut, summary="Your ranking")
def my_ranking(request: Request, slug: str) -> PersonRankingOut:
    results = Results(get_study_results(request.user, slug))
    voter = results.study.voters.filter(person=request.user).first()
    return _person_out(results, voter, results.of(voter))


@router.get("/studies/{slug}/rankings/team", response=TeamRankingOut, summary="The team's ranking")
def team_ranking(request: Request, slug: str) -> TeamRankingOut:
    return _team_out(Results(get_study_results(request.user, slug)))


@router.get("/studies/{slug}/reports/{email}", response=ReportOut, summary="A person's report")
def report(request: Request, slug: str, email: str) -> ReportOut:
    study = get_study_results(request.user, slug)
    person = Person.objects.filter(email__iexact=email).first() if "\0" not in email else None
    # Asked first, so that a refusal does not tell which addresses have an account.
    if not Viewer(study, request.user).reads_person(person):
        raise PermissionDenied("Only this person, their manager and admins can open their report.")
    voter = study.voters.filter(person=person).first() if person else None
    if not person or not (voter or takes_part(person, study)):
        raise Http404("Nobody with this address takes part in the study.")
    results = Results(study)
    board = results.of(voter)
    call = verdict_on(board, whose="their")
    topics = results.topic_rankings(results.person_part(voter, TOPICS))
    return ReportOut(
        email=person.email,
        summary=call.sentence,
        recommended=call.pick.name if call.pick else None,
        taste=taste_in_words(board, results.person_part(voter, PICKS)),
        topics=[_topic_out(found) for found in topics],
        team=_team_out(results),
        **dict(_person_out(results, voter, board)),
    )
