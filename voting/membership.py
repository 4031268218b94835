"""Which group a voter is in, in one study. Who may read whom is another question, which goes by today's groups.

An open study goes by today's groups too: a member's is their account's, and an imported voter's is their file's. A
linked voter has none, since their votes are their member's. Closing a study fixes each voter's group and its name, so
that nothing done under People moves the outcome.

A closed study may have voters whose groups were never fixed: those who first opened it later, and all those of a study
that version 1 closed. They are listed in today's groups, but the ranking learns nothing from that.
"""

from collections import defaultdict
from collections.abc import Collection
from functools import cached_property
from typing import Any

from django.db.models import BigIntegerField, Q, QuerySet, Value
from django.db.models.functions import Coalesce

from accounts.groups import group_key
from accounts.models import Group, Person
from studies.access import people_in
from studies.models import Study
from voting.models import Voter

NO_GROUP = 0  # Fixed in no group, which differs from not fixed.
VOTERS_AN_UPDATE = 500
_TODAY = Coalesce("person__group", "group", Value(NO_GROUP), output_field=BigIntegerField())


class Membership:
    """Groups are given by id. In a closed study, an id may be that of a group which has been deleted since."""

    def __init__(self, study: Study) -> None:
        self.study = study

    def of_voter(self, voter_id: int) -> int | None:
        return self._by_voter.get(voter_id)

    def of_person(self, person: Person) -> int | None:
        """Whether or not they have opened the study."""
        return self._fixed_by_person.get(person.pk, person.group_id) or None

    def members(self, group_id: int) -> list[int]:
        """The ids of its voters, in order."""
        return list(self._grouped.filter(group_pk=group_id).order_by("pk").values_list("pk", flat=True))

    def for_ranking(self) -> dict[int, int]:
        """By voter id, the groups that the ranking learns from."""
        voters = self._grouped if self.study.is_open else self._grouped.exclude(group_at_close=None)
        return dict(voters.values_list("pk", "group_pk"))

    def name(self, group_id: int | None) -> str:
        return self.names.get(group_id or NO_GROUP, "")

    @cached_property
    def names(self) -> dict[int, str]:
        return dict(Group.objects.values_list("pk", "name")) | self.fixed_names

    @cached_property
    def fixed_names(self) -> dict[int, str]:
        if self.study.is_open:
            return {}
        fixed: QuerySet[Any] = self.study.voters.filter(group_at_close__gt=NO_GROUP)
        return dict(fixed.values_list("group_at_close", "group_name_at_close").distinct())

    def listed(self) -> dict[int, str]:
        """By who is invited or was imported, since a list of the groups that have voted would say who has."""
        invited = people_in(self.study)
        voters = self._grouped.filter(Q(person=None) | Q(person__in=invited))
        ids = set(invited.values_list("group", flat=True))
        ids.update(voters.values_list("group_pk", flat=True).distinct())
        # A group may have taken over a name since the close. Here the name keeps its meaning.
        meant = {group_key(name): pk for pk, name in self.fixed_names.items()}
        named = [(pk, name) for pk, name in self.names.items() if pk in ids and meant.get(group_key(name), pk) == pk]
        return dict(sorted(named, key=lambda each: group_key(each[1])))

    @property
    def _grouped(self) -> QuerySet[Any]:
        group = Coalesce("group_at_close", _TODAY, output_field=BigIntegerField())
        return self.study.voters.filter(linked_to=None).annotate(group_pk=group).exclude(group_pk=NO_GROUP)

    @cached_property
    def _by_voter(self) -> dict[int, int]:
        return dict(self._grouped.values_list("pk", "group_pk"))

    @cached_property
    def _fixed_by_person(self) -> dict[int, int | None]:
        if self.study.is_open:
            return {}
        fixed = self.study.voters.filter(person__isnull=False, group_at_close__isnull=False)
        return dict(fixed.values_list("person", "group_at_close"))


def fix_groups(study_id: int, voter_ids: Collection[int] | None = None) -> None:
    """Keep these voters, or all, in today's groups until the study reopens. Call it under one of the study's locks.

    An open study is left alone, so an import or a link can call this without asking.
    """
    study = Study.objects.get(pk=study_id)
    if study.is_open:
        return
    membership = Membership(study)
    names = membership.names
    meant = {group_key(name): pk for pk, name in membership.fixed_names.items()}
    fixed_as = {pk: meant.get(group_key(name), pk) for pk, name in Group.objects.values_list("pk", "name")}
    by_group = defaultdict(list)
    for pk, today in study.voters.annotate(today=_TODAY).values_list("pk", "today"):
        if voter_ids is None or pk in voter_ids:
            by_group[fixed_as.get(today, NO_GROUP)].append(pk)
    for group_id, ids in by_group.items():
        for start in range(0, len(ids), VOTERS_AN_UPDATE):
            voters = Voter.objects.filter(pk__in=ids[start : start + VOTERS_AN_UPDATE])
            voters.update(group_at_close=group_id, group_name_at_close=names.get(group_id, ""))


def release_groups(voters: QuerySet[Voter]) -> None:
    voters.update(group_at_close=None, group_name_at_close="")
