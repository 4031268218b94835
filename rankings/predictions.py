"""The stored predictions for people who have not voted, as far as one reader may see them."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from accounts.models import Person
from rankings.boards import Entry, Results
from rankings.parts import GROUPS, NEWCOMERS, Groups, Prediction
from rankings.stats.sentences import write_prediction
from rankings.stats.verdict import conclude
from rankings.wording import Verdict, still_in_use
from voting.models import Voter
from voting.visibility import Viewer

Basis = Literal["group", "tasks"]


@dataclass(frozen=True)
class Predicted:
    ranking: list[Entry]
    group: str  # The name of the group that it starts from, if not from the team.
    tasks: int  # How many of their own it goes by.
    all_bad: bool

    @property
    def basis(self) -> Basis:
        return "tasks" if self.tasks else "group"

    def verdict(self, whose: str) -> Verdict:
        found = conclude(self.ranking, votes=0, in_use=still_in_use(self.ranking), all_bad=self.all_bad)
        pieces = write_prediction(found, whose=whose, name=_name, group=self.group, tasks=self.tasks)
        return Verdict(found, pieces)


class Predictions:
    """A group's prediction is its ranking, so it is kept back from whoever may not see that."""

    def __init__(self, results: Results, viewer: Viewer) -> None:
        self.results = results
        self.viewer = viewer
        self._is_visible: dict[int, bool] = {}

    def for_voter(self, voter: Voter | None) -> Predicted | None:
        """None stands for the reader, if they have never opened the voting page."""
        if not voter:
            return self.for_person(self.viewer.reader)
        from_tasks = self.results.person_part(voter, NEWCOMERS)
        if voter.person:
            return self.for_person(voter.person, from_tasks)
        return self._for_group(self.viewer.membership.of_voter(voter.pk), from_tasks)

    def for_person(self, person: Person, from_tasks: Prediction | None = None) -> Predicted | None:
        """`from_tasks` is their finding of the part NEWCOMERS."""
        return self._for_group(self.viewer.membership.of_person(person), from_tasks)

    def _for_group(self, group_id: int | None, from_tasks: Prediction | None) -> Predicted | None:
        name = self._names[group_id] if group_id and self.is_visible(group_id) else ""
        if from_tasks and not from_tasks.group:
            return self._predicted(from_tasks, "")
        if not name:
            return None
        if from_tasks and from_tasks.group == str(group_id):
            return self._predicted(from_tasks, name)
        groups = self.results.team_part(GROUPS)
        assert groups  # Or no group would be visible.
        return self._predicted(Prediction(0, groups.fitted[str(group_id)].prediction), name)

    def is_visible(self, group_id: int) -> bool:
        groups = self.results.team_part(GROUPS)
        if not groups or group_id not in self._names:
            return False
        if self.viewer.reads_everyone:
            return True
        if group_id not in self._is_visible:
            self._is_visible[group_id] = self._hides_each_colleague(groups, group_id)
        return self._is_visible[group_id]

    def _hides_each_colleague(self, groups: Groups, group_id: int) -> bool:
        outside = dict(groups.votes)
        inside = {voter: outside.pop(voter) for voter in groups.fitted[str(group_id)].voters}
        if not self.viewer.sees_filtered_ranking(group=group_id, inside=inside, outside=outside):
            return False
        grouped = {voter for fitted in groups.fitted.values() for voter in fitted.voters}
        ungrouped = groups.votes.keys() - grouped
        return not self.viewer.could_subtract_groups(group=group_id, inside=inside, ungrouped=ungrouped)

    @cached_property
    def _names(self) -> dict[int, str]:
        """Of the fitted groups that the study still has."""
        groups = self.results.team_part(GROUPS)
        if not groups:
            return {}
        return {pk: name for pk, name in self.viewer.membership.names.items() if str(pk) in groups.fitted}

    def _predicted(self, stored: Prediction, group: str) -> Predicted | None:
        ranking = self.results.entries(stored.ranking)
        return Predicted(ranking, group, stored.prompts, self.results.is_all_bad) if ranking else None


def _name(entry: Entry) -> str:
    return entry.contestant.name
