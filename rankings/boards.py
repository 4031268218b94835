"""Reading what the jobs stored, with its ids turned back into contestants and topics."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import chain
from typing import Any, TypeVar

from rankings.models import Analysis, PersonAnalysis, Standing
from rankings.part_registry import Part
from rankings.parts import OnTopic
from rankings.screening import screen_part
from rankings.stats.figures import Classic, Estimate, PersonResult, Ranking
from rankings.stats.verdict import LEAST_VOTES, find_leader, is_all_bad, is_split
from rankings.stored import Json, PersonStanding, RankedSlice, TeamStanding, read_stored
from rankings.topics.placements import retired_topics, unnamed_among
from studies.access import people_in
from studies.models import Contestant, Study, Topic
from voting.models import Voter
from voting.withholding import keeps_team_back

T = TypeVar("T")
Context = dict[str, Any]  # What a template is given.


@dataclass(frozen=True)
class Entry:
    contestant: Contestant
    rating: float
    low: float  # The 95% interval.
    high: float
    p_best: float
    votes: int
    rank_low: int  # The best and worst rank that the votes allow.
    rank_high: int
    group: int  # Not 0 if the model never met the largest group, and so is not comparable with it.


@dataclass(frozen=True)
class ClassicEntry:
    contestant: Contestant
    bradley_terry: float
    elo: float


@dataclass(frozen=True)
class TopicRanking:
    topic: Topic
    votes: int
    ranking: list[Entry]  # For a person, the leaders only.


def entries(ranking: Ranking | None, contestants: Mapping[str, Contestant]) -> list[Entry]:
    """A model that has been deleted since the fit is left out."""
    return [
        Entry(
            contestant=contestants[row.model],
            rating=row.rating,
            low=row.low,
            high=row.high,
            p_best=row.p_best,
            votes=row.votes,
            rank_low=row.rank_low,
            rank_high=row.rank_high,
            group=row.group,
        )
        for row in ranking or ()
        if row.model in contestants
    ]


@dataclass(frozen=True, eq=False)
class Board:
    """One person's results, or the team's, or a slice's. With nothing but the contestants, it is empty."""

    contestants: Mapping[str, Contestant]
    votes: int = 0
    ranking: list[Entry] = field(default_factory=list)
    style_controlled: list[Entry] = field(default_factory=list)  # Empty where the votes come without texts.
    classic_figures: Classic | None = None
    taste: Mapping[str, Estimate] = field(default_factory=dict)  # By style feature.
    side_bias: Estimate | None = None
    all_bad: bool = False  # Every vote of the team's called both answers bad.
    people: int = 0  # Not on a person's board.
    differs: bool = False  # This and the rest are a person's only.
    excluded: bool = False
    votes_needed: int | None = None  # 0 if settled; None if hundreds, or unknown.

    @property
    def is_split(self) -> bool:
        return is_split(self.ranking)

    @property
    def leader(self) -> Entry | None:
        return find_leader(self.ranking)

    @property
    def controlled_leader(self) -> Entry | None:
        return find_leader(self.style_controlled)

    @cached_property
    def unrated(self) -> list[Contestant]:
        rated = {entry.contestant for entry in self.ranking}
        return [contestant for contestant in self.contestants.values() if contestant not in rated]

    @property
    def regularised(self) -> bool:
        return bool(self.classic_figures and self.classic_figures.regularised)

    @cached_property
    def classic_groups(self) -> list[list[ClassicEntry]]:
        """Models from different groups never met, and are not comparable."""
        figures = self.classic_figures
        if not figures:
            return []
        groups = []
        for keys in figures.groups:
            group = [
                ClassicEntry(self.contestants[key], figures.bradley_terry[key], figures.elo[key])
                for key in keys
                if key in self.contestants
            ]
            if group:
                group.sort(key=lambda entry: (-entry.bradley_terry, entry.contestant.pk))
                groups.append(group)
        return groups

    @property
    def classic(self) -> list[ClassicEntry]:
        return list(chain.from_iterable(self.classic_groups))

    @property
    def classic_unrated(self) -> list[Contestant]:
        rated = self.classic_figures.elo if self.classic_figures else {}
        return [contestant for key, contestant in self.contestants.items() if key not in rated]


class Results:
    """A study's latest results. Each method costs at most one query, however many people and votes there are.

    The stored JSON is checked against its type when it is first asked for, so a page pays only for what it shows.
    """

    def __init__(self, study: Study) -> None:
        self.study = study
        self._snapshot = study.snapshots.defer("first_pairs").order_by("-revision").first()
        self.revision = self._snapshot.revision if self._snapshot else 0
        self.is_behind = self.revision < study.revision
        self.contestants = {str(each.pk): each for each in study.contestants.shared()}
        self._parts_by_voter: dict[int, Json] = {}
        self._parts_read: dict[str, Any] = {}

    def team(self) -> Board:
        standing = self._team_standing
        if not standing or self.is_team_kept_back:
            return Board(self.contestants)
        board = self.ranked_board(standing)
        return replace(board, taste=standing.taste, side_bias=standing.side_bias)

    def of(self, voter: Voter | None) -> Board:
        stored = self._stored_standing(voter) if voter else None
        if not stored:
            return Board(self.contestants)
        result, classic = stored
        return replace(self._read_board(result), classic_figures=read_stored(Classic, classic))

    def everyone(self, among: Iterable[int] | None = None) -> dict[int, Board]:
        """By voter's id, for those who have voted, without the classic figures."""
        return {voter_id: self._read_board(result) for voter_id, result in self._stored_results(among)}

    def has_part(self, part: Part[Any, Any]) -> bool:
        """False before the first analysis, and while the stored one is from a version that lacked the part."""
        return part.key in self._team_parts

    def team_part(self, part: Part[T, Any]) -> T | None:
        """What this part of the analysis found about the team; None before it has run."""
        if part.key not in self._parts_read:
            stored = screen_part(self.study, part.key, self._team_parts)
            self._parts_read[part.key] = None if stored is None else read_stored(part.team, stored)
        return self._parts_read[part.key]

    def person_part(self, voter: Voter | None, part: Part[Any, T]) -> T | None:
        stored = self._person_parts(voter).get(part.key) if voter else None
        return None if stored is None else read_stored(part.person, stored)

    def people_part(self, part: Part[Any, T], among: Iterable[int] | None = None) -> dict[int, T]:
        """What this part found about each person, by voter id."""
        rows = self._stored_findings(part.key, among)
        return {voter_id: read_stored(part.person, stored) for voter_id, stored in rows}

    @cached_property
    def is_team_kept_back(self) -> bool:
        return bool(self._team_standing and keeps_team_back(self.study, self._team_standing.people))

    @cached_property
    def excluded(self) -> dict[int, str]:
        """The reason, by the id of each voter who is left out of the team's result."""
        voters = self.study.voters.filter(linked_to=None).exclude(excluded_at=None).order_by("pk")
        return dict(voters.values_list("pk", "excluded_reason"))

    @cached_property
    def invited(self) -> list[int]:
        """The ids of the people who are asked to vote."""
        return list(people_in(self.study).values_list("pk", flat=True))

    @cached_property
    def topics(self) -> dict[str, Topic]:
        return {str(topic.pk): topic for topic in self.study.topics.all()}

    @cached_property
    def named_topics(self) -> dict[str, Topic]:
        unnamed = unnamed_among(self.topics.values())
        return {key: topic for key, topic in self.topics.items() if topic.pk not in unnamed}

    @cached_property
    def retired_topics(self) -> list[int]:
        """Their ids."""
        return retired_topics(self.study)

    def entries(self, ranking: Ranking | None) -> list[Entry]:
        return entries(ranking, self.contestants)

    def ranked_board(self, result: TeamStanding | RankedSlice) -> Board:
        """The board of several people's votes."""
        return Board(
            self.contestants,
            votes=result.votes,
            ranking=self.entries(result.ranking),
            style_controlled=self.entries(result.style_controlled),
            classic_figures=result.classic,
            all_bad=self.is_all_bad,
            people=result.people,
        )

    def person_board(self, result: PersonResult) -> Board:
        """The board of one voter, who may be a judge."""
        return Board(
            self.contestants,
            votes=result.votes,
            ranking=self.entries(result.ranking),
            style_controlled=self.entries(result.style_controlled),
            taste=result.taste,
            side_bias=result.side_bias,
            differs=result.differs,
            excluded=result.excluded,
        )

    def topic_rankings(self, found: Mapping[str, OnTopic] | None) -> list[TopicRanking]:
        """From the part TOPICS, of the team or of a person, most votes first. Names are today's."""
        rankings = []
        for key, on_topic in (found or {}).items():
            ranking = self.entries(on_topic.ranking)
            if ranking and key in self.topics:
                rankings.append(TopicRanking(self.topics[key], on_topic.votes, ranking))
        return sorted(rankings, key=lambda each: (-each.votes, each.topic.name))

    def shown_topic_rankings(self, found: Mapping[str, OnTopic] | None) -> list[TopicRanking]:
        """Those worth a reader's time, which have a name and enough votes. The API lists them all."""
        rankings = self.topic_rankings(found)
        return [each for each in rankings if each.votes >= LEAST_VOTES and str(each.topic.pk) in self.named_topics]

    def _read_board(self, stored: Json) -> Board:
        standing = read_stored(PersonStanding, stored)
        all_bad = self.is_all_bad and not standing.excluded
        return replace(self.person_board(standing), votes_needed=standing.votes_needed, all_bad=all_bad)

    @property
    def is_all_bad(self) -> bool:
        return bool(self._team_standing and is_all_bad(self._team_standing.both_bad.values()))

    # The rest fetches the stored rows. A frozen report has rows of its own, and overrides it.

    @cached_property
    def _team_standing(self) -> TeamStanding | None:
        return read_stored(TeamStanding, self._snapshot.team) if self._snapshot else None

    @cached_property
    def _team_parts(self) -> Json:
        return Analysis.objects.filter(study=self.study).values_list("parts", flat=True).first() or {}

    def _person_parts(self, voter: Voter) -> Json:
        pk = voter.linked_to_id or voter.pk
        if pk not in self._parts_by_voter:
            parts = PersonAnalysis.objects.filter(pk=pk).values_list("parts", flat=True).first()
            self._parts_by_voter[pk] = parts or {}
        return self._parts_by_voter[pk]

    def _stored_standing(self, voter: Voter) -> tuple[Json, Json] | None:
        rows = Standing.objects.filter(pk=voter.linked_to_id or voter.pk)
        return rows.values_list("result", "classic").first()

    def _stored_results(self, among: Iterable[int] | None) -> Iterable[tuple[int, Json]]:
        rows = Standing.objects.filter(voter__study=self.study)
        if among is not None:
            rows = rows.filter(pk__in=among)
        return rows.values_list("pk", "result")

    def _stored_findings(self, key: str, among: Iterable[int] | None) -> Iterable[tuple[int, object]]:
        rows = PersonAnalysis.objects.filter(voter__study=self.study, parts__has_key=key)
        if among is not None:
            rows = rows.filter(pk__in=among)
        return rows.values_list("pk", f"parts__{key}")
