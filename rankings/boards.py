"""Reading what the jobs stored, with its ids turned back into contestants and topics."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from rankings.models import Analysis, PersonAnalysis, Snapshot, Standing
from rankings.stats.verdict import is_split
from studies.access import people_in
from studies.models import Contestant, Study, Topic
from voting.models import Voter

Json = dict[str, Any]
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


def entries(rows: Iterable[Json] | None, contestants: Mapping[str, Contestant]) -> list[Entry]:
    fields = list(Entry.__dataclass_fields__)[1:]
    return [
        Entry(contestants[row["model"]], *(row[name] for name in fields))
        for row in rows or ()
        if row["model"] in contestants
    ]


class Board:
    """One person's results, or the team's, from the JSON of stats.results. With none, it is empty."""

    def __init__(self, contestants: Mapping[str, Contestant], result: Json | None = None, classic: Json | None = None):
        self._contestants = contestants
        self.result, self._classic = result or {}, classic or {}
        self.votes: int = self.result.get("votes", 0)
        self.people: int = self.result.get("people", 0)  # The team's only.
        self.taste: dict[str, Json] = self.result.get("taste", {})  # By style feature: value, low, high, clear.
        self.side_bias: Json | None = self.result.get("side_bias")
        self.differs: bool = self.result.get("differs", False)
        self.excluded: bool = self.result.get("excluded", False)
        self.votes_needed: int | None = self.result.get("votes_needed")  # 0 if settled; None if hundreds, or unknown.
        self.regularised: bool = self._classic.get("regularised", False)

    @cached_property
    def ranking(self) -> list[Entry]:
        return entries(self.result.get("ranking"), self._contestants)

    @property
    def is_split(self) -> bool:
        return is_split(self.ranking)

    @cached_property
    def style_controlled(self) -> list[Entry]:
        """Empty where the votes come without their answers' texts."""
        return entries(self.result.get("style_controlled"), self._contestants)

    @cached_property
    def unrated(self) -> list[Contestant]:
        rated = {entry.contestant for entry in self.ranking}
        return [contestant for contestant in self._contestants.values() if contestant not in rated]

    @cached_property
    def classic_groups(self) -> list[list[ClassicEntry]]:
        """Models from different groups never met, and are not comparable."""
        known, figures = self._contestants, self._classic
        groups = (
            [
                ClassicEntry(known[key], figures["bradley_terry"][key], figures["elo"][key])
                for key in set(group) & {*known}
            ]
            for group in figures.get("groups", ())
        )
        return [
            sorted(group, key=lambda entry: (-entry.bradley_terry, entry.contestant.pk)) for group in groups if group
        ]

    @property
    def classic(self) -> list[ClassicEntry]:
        return [entry for group in self.classic_groups for entry in group]

    @property
    def classic_unrated(self) -> list[Contestant]:
        return [contestant for key, contestant in self._contestants.items() if key not in self._classic.get("elo", ())]


class Results:
    """A study's latest results. Each method costs at most one query, however many people and votes there are."""

    def __init__(self, study: Study) -> None:
        self.study = study
        self.snapshot: Snapshot | None = study.snapshots.defer("first_pairs").order_by("-revision").first()
        self.revision = self.snapshot.revision if self.snapshot else 0
        self.is_behind = self.revision < study.revision
        self.contestants = {str(each.pk): each for each in study.contestants.shared()}
        self._profiles: dict[int, Json] = {}

    def team(self) -> Board:
        team = self.snapshot.team if self.snapshot else {}
        return Board(self.contestants, team, team.get("classic"))

    def of(self, voter: Voter | None) -> Board:
        rows = Standing.objects.filter(pk=voter.linked_to_id or voter.pk) if voter else Standing.objects.none()
        return Board(self.contestants, *rows.values_list("result", "classic").first() or ())

    def everyone(self, among: Iterable[int] | None = None) -> dict[int, Board]:
        """By voter's id, for those who have voted, without the classic figures."""
        rows = Standing.objects.filter(voter__study=self.study).values_list("pk", "result")
        if among is not None:
            rows = rows.filter(pk__in=among)
        return {voter_id: Board(self.contestants, result) for voter_id, result in rows}

    @cached_property
    def analysis(self) -> Analysis | None:
        return Analysis.objects.filter(study=self.study).first()

    def team_part(self, name: str) -> Any:
        """What this part of the analysis found about the team; None before it has run."""
        return self.analysis.parts.get(name) if self.analysis else None

    def person_part(self, voter: Voter | None, name: str) -> Any:
        if not voter:
            return None
        if (pk := voter.linked_to_id or voter.pk) not in self._profiles:
            self._profiles[pk] = PersonAnalysis.objects.filter(pk=pk).values_list("parts", flat=True).first() or {}
        return self._profiles[pk].get(name)

    def people_part(self, name: str, among: Iterable[int] | None = None) -> dict[int, Any]:
        """What this part found about each person, by voter id."""
        profiles = PersonAnalysis.objects.filter(voter__study=self.study, parts__has_key=name)
        if among is not None:
            profiles = profiles.filter(pk__in=among)
        return dict(profiles.values_list("pk", f"parts__{name}"))

    @cached_property
    def excluded(self) -> dict[int, str]:
        """The reason, by the id of each voter who is left out of the team's result."""
        voters = self.study.voters.filter(linked_to=None).exclude(excluded_at=None).order_by("pk")
        return dict(voters.values_list("pk", "excluded_reason"))

    @cached_property
    def invited(self) -> list[int]:
        """The ids of the people who are asked to vote."""
        return list(people_in(self.study).values_list("pk", flat=True))

    def entries(self, rows: Iterable[Json] | None) -> list[Entry]:
        return entries(rows, self.contestants)

    def topic_rankings(self, found: Json | None) -> list[TopicRanking]:
        """The part "topics", of the team or of a person, most votes first. Names are today's."""
        rankings = [
            TopicRanking(self.topics[key], each["votes"], self.entries(each["ranking"]))
            for key, each in (found or {}).items()
            if key in self.topics
        ]
        return sorted((each for each in rankings if each.ranking), key=lambda each: (-each.votes, each.topic.name))

    @cached_property
    def topics(self) -> dict[str, Topic]:
        return {str(topic.pk): topic for topic in self.study.topics.all()}
