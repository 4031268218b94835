"""Group terms: a person starts from their group, and a group from the team.

A group has a term for every shared column, though only those for models and style may move. One last row stands for
the people who are in no fitted group, and stays at zero.
"""

from collections import Counter

import numpy as np

from rankings.stats import variances
from rankings.stats.design import Design
from rankings.stats.elimination import GroupElimination
from rankings.stats.table import Floats, Ints, VoteTable
from rankings.stats.variances import Evidence
from voting.cover import COVER_VOTES, CROWD

MOST_GROUPS = 100
LEAST_OUTSIDERS = 2  # With one, the team's ranking less the group's would be that person's.


class Groups:
    def __init__(self, table: VoteTable, design: Design) -> None:
        self.names = _fitted_groups(table)
        self.none = len(self.names)
        number_of = {name: number for number, name in enumerate(self.names)}
        numbers = [number_of.get(table.group_of.get(voter, ""), self.none) for voter in table.voters]
        self.of_voter: Ints = np.array(numbers, np.intp)
        models = len(table.models)
        self._kind = np.concatenate([np.zeros(models, np.intp), 1 + np.arange(design.width)])  # By column.
        self._spread = variances.GROUP_SPREAD[design.slot_kinds] * bool(self.names)
        self.learned = np.flatnonzero(self._spread)  # The kinds of term that groups have.
        self.usual = self._spread**2  # Their variances.
        self.terms = np.zeros((len(self.names) + 1, models + design.width + 1))

    def by_column(self) -> Floats:
        """The variance of any group's terms."""
        return np.append(self.usual[self._kind], 0)

    def prior(self) -> Floats:
        """The variance of each of `terms`."""
        has_terms = np.arange(len(self.terms)) != self.none
        return np.outer(has_terms, self.by_column())

    def left_to_people(self) -> Floats:
        """(voters, kinds): someone without a fitted group differs from the team by a group's variance as well."""
        return np.outer(self.of_voter == self.none, self.usual)

    def learn(self, elimination: GroupElimination) -> Floats:
        """Where the votes would take the variances of the `learned` kinds."""
        usual = self.usual[self.learned]
        if not self.names:
            return usual
        free = elimination.free_precision()[: self.none, :-1, :-1]
        is_of_kind = (self._kind == self.learned[:, None]).astype(np.float64)
        first = is_of_kind @ np.einsum("gii->i", free)
        second = np.einsum("ki,gij,kj->k", is_of_kind, free**2, is_of_kind)
        pull = is_of_kind @ (self.terms[:, :-1] ** 2).sum(axis=0) / usual**2
        evidence = Evidence.at(usual, first, second, pull)
        return variances.learn_variance_that_may_vanish(evidence, self._spread[self.learned])


def _fitted_groups(table: VoteTable) -> tuple[str, ...]:
    """Those whose ranking would show no one person's votes. Of too many, those with most voters."""
    if not table.group_of:
        return ()
    votes = np.bincount(table.voter, minlength=len(table.voters)).tolist()
    voted: Counter[str] = Counter()
    cover: Counter[str] = Counter()
    for voter, count in zip(table.voters, votes, strict=True):
        group = table.group_of.get(voter, "")
        voted[group] += count > 0
        cover[group] += count >= COVER_VOTES
    everyone = voted.total()
    fitted = []
    for group in sorted(voted, key=lambda name: (-voted[name], name)):
        if group and cover[group] >= CROWD and everyone - voted[group] >= LEAST_OUTSIDERS:
            fitted.append(group)
    return tuple(sorted(fitted[:MOST_GROUPS]))
