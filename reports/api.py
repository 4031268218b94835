"""The API's routes for rankings and reports."""

from django.core.exceptions import PermissionDenied
from django.http import Http404
from ninja import Field, Query, Router, Schema
from pydantic import StrictBool

from accounts.access import Request
from accounts.groups import group_key
from accounts.models import Person
from jobs.refusals import Refusal
from rankings.boards import Board, Entry, Results, TopicRanking
from rankings.filters import Filter
from rankings.parts import HEAD_START, NEWCOMERS, PICKS, TOPICS
from rankings.predictions import Basis, Predicted, Predictions
from rankings.wording import Verdict, head_start_in_words, taste_in_words, verdict_on
from reports.team.leaderboard import filtered_report, find_slice
from studies.access import get_study_results, takes_part
from studies.models import Study
from voting import consent
from voting.visibility import Viewer, team_votes
from voting.withholding import GROUP_FLOOR, TEAM_KEPT_BACK, is_under_floor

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


class HeadStartOut(Schema):
    judge: str
    summary: str = Field(description="What the pages say of it.")
    votes: int = Field(description="People's votes with a winner, where the judge's scores favour one answer.")
    agreed: int = Field(description="How many of those went the judge's way.")
    weight: float = Field(description="The rating points that people give for each 100 that the judge gives.")
    low: float = Field(description="The 95% interval of the weight.")
    high: float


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
    head_start: HeadStartOut | None = Field(description="Null unless a judge gives one. It is never in the last two.")


class TeamRankingIn(Schema):
    group: str = Field("", max_length=200, description="The name of a group, for its ranking in place of the team's.")


class TeamRankingOut(RankingOut):
    summary: str = Field(description="The sentence that opens the team's page.")
    recommended: str | None = Field(description="Null unless one model in use is probably the best.")


class PersonRankingOut(RankingOut):
    differs: bool = Field(description="From the team, by more than chance explains.")
    votes_needed: int | None = Field(description="To settle the top pick: 0 if settled, null if over 500 or unknown.")
    excluded: bool = Field(description="From the team's result.")
    predicted_ranking: list[EntryOut] = Field(description="Before their first vote, if there is a prediction.")
    predicted_from: Basis | None = Field(description="Their group's votes, or their own tasks. Null without one.")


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


class SharingIn(Schema):
    shares_report: StrictBool

    model_config = {"extra": "forbid"}


class SharingOut(Schema):
    personal_reports: Study.PersonalReports
    shares_report: bool = Field(description="Whether you have opted in. Always false unless the setting is `opt_in`.")
    who_sees: str = Field(description="Who sees your votes and your result, in words.")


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


def _head_start_out(results: Results) -> HeadStartOut | None:
    helped = results.team_part(HEAD_START)
    if not helped:
        return None
    found = helped.found
    return HeadStartOut(
        judge=helped.judge,
        summary=head_start_in_words(results),
        votes=found.votes,
        agreed=found.agreed,
        weight=found.weight.value,
        low=found.weight.low,
        high=found.weight.high,
    )


def _ranking_out(results: Results, board: Board) -> RankingOut:
    return RankingOut(
        votes=board.votes,
        ranking=_entries_out(board.ranking),
        style_controlled=_entries_out(board.style_controlled),
        good_enough=verdict_on(board, whose="the").good_enough,
        unrated=[contestant.name for contestant in board.unrated],
        bradley_terry={entry.contestant.name: entry.bradley_terry for entry in board.classic},
        elo={entry.contestant.name: entry.elo for entry in board.classic},
        head_start=_head_start_out(results),
    )


def _team_out(results: Results) -> TeamRankingOut:
    board = results.team()
    out = _several_out(results, board, verdict_on(board, whose="the team’s"))
    if results.is_team_kept_back:
        return out.model_copy(update={"summary": TEAM_KEPT_BACK, "votes": team_votes(results.study).count()})
    return out


def _group_out(results: Results, viewer: Viewer, name: str) -> TeamRankingOut:
    study = results.study
    groups = {group_key(listed): pk for pk, listed in viewer.membership.listed().items()}
    if group_key(name) not in groups:
        raise Http404(f"This study has no group {name!r}.")
    chosen = Filter(group=groups[group_key(name)])
    found = find_slice(viewer, chosen, revision=study.revision, is_poll=False)
    if not found.result:
        raise Refusal("This group's ranking is being worked out. Ask again in a moment.")
    if is_under_floor(study, len(found.result.voters)):
        raise PermissionDenied(f"This study keeps personal results private, so a group needs {GROUP_FLOOR} voters.")
    shown = filtered_report(results, viewer, chosen, found)
    if shown.get("is_withheld") or shown.get("would_unblind"):
        raise PermissionDenied("This group's ranking is kept back, because it could show how one person voted.")
    board = shown.get("board") or Board(results.contestants)
    return _several_out(results, board, verdict_on(board, whose="this group’s"))


def _several_out(results: Results, board: Board, call: Verdict) -> TeamRankingOut:
    recommended = call.pick.name if call.pick else None
    return TeamRankingOut(summary=call.sentence, recommended=recommended, **dict(_ranking_out(results, board)))


def _person_out(results: Results, board: Board, predicted: Predicted | None) -> PersonRankingOut:
    return PersonRankingOut(
        differs=board.differs,
        votes_needed=board.votes_needed,
        excluded=board.excluded,
        predicted_ranking=_entries_out(predicted.ranking) if predicted else [],
        predicted_from=predicted.basis if predicted else None,
        **dict(_ranking_out(results, board)),
    )


def _topic_out(found: TopicRanking) -> TopicOut:
    return TopicOut(topic=found.topic.name, votes=found.votes, ranking=_entries_out(found.ranking))


@router.get("/studies/{slug}/rankings/me", response=PersonRankingOut, summary="Your ranking")
def my_ranking(request: Request, slug: str) -> PersonRankingOut:
    results = Results(get_study_results(request.user, slug))
    voter = results.study.voters.filter(person=request.user).first()
    board = results.of(voter)
    predicted = None if board.votes else Predictions(results, Viewer(results.study, request.user)).for_voter(voter)
    return _person_out(results, board, predicted)


@router.get("/studies/{slug}/rankings/team", response=TeamRankingOut, summary="The team's ranking")
def team_ranking(request: Request, slug: str, asked: Query[TeamRankingIn]) -> TeamRankingOut:
    results = Results(get_study_results(request.user, slug))
    if asked.group:
        return _group_out(results, Viewer(results.study, request.user), asked.group)
    return _team_out(results)


@router.get("/studies/{slug}/reports/{email}", response=ReportOut, summary="A person's report")
def report(request: Request, slug: str, email: str) -> ReportOut:
    study = get_study_results(request.user, slug)
    person = Person.objects.filter(email__iexact=email).first() if "\0" not in email else None
    # Asked first, so that a refusal does not tell which addresses have an account.
    viewer = Viewer(study, request.user)
    viewer.require_report(person)
    voter = study.voters.filter(person=person).first() if person else None
    if not person or not (voter or takes_part(person, study)):
        raise Http404("Nobody with this address takes part in the study.")
    viewer.open_report(person)
    results = Results(study)
    board = results.of(voter)
    from_tasks = results.person_part(voter, NEWCOMERS)
    predicted = None if board.votes else Predictions(results, viewer).for_person(person, from_tasks)
    call = predicted.verdict("their") if predicted else verdict_on(board, whose="their")
    topics = results.topic_rankings(results.person_part(voter, TOPICS))
    return ReportOut(
        email=person.email,
        summary=call.sentence,
        recommended=call.pick.name if call.pick else None,
        taste=taste_in_words(board, results.person_part(voter, PICKS)),
        topics=[_topic_out(found) for found in topics],
        team=_team_out(results),
        **dict(_person_out(results, board, predicted)),
    )


@router.get("/studies/{slug}/sharing", response=SharingOut, url_name="sharing", summary="Who sees your report")
def read_sharing(request: Request, slug: str) -> SharingOut:
    return _sharing_out(request.user, consent.get_study_to_choose(request.user, slug))


@router.patch("/studies/{slug}/sharing", response=SharingOut, url_name="sharing", summary="Share your report, or stop")
def change_sharing(request: Request, slug: str, body: SharingIn) -> SharingOut:
    """409 unless the study's `personal_reports` is `opt_in`."""
    study = consent.get_study_to_choose(request.user, slug)
    consent.choose_sharing(request.user, study, is_shared=body.shares_report)
    return _sharing_out(request.user, study)


def _sharing_out(person: Person, study: Study) -> SharingOut:
    is_shared = consent.shares_report(person, study)
    return SharingOut(
        personal_reports=Study.PersonalReports(study.personal_reports),
        shares_report=is_shared,
        who_sees=consent.describe_readers(study, is_shared=is_shared),
    )
