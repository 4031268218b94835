"""The groups that a file puts its voters in. A file never changes the group of anyone's account."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from accounts.groups import find_or_create_group, group_key, groups_by_key
from exchange.importing.storing.bulk import update
from exchange.importing.storing.drafts import Named
from exchange.readers.cells.values import listed
from exchange.readers.problems import Notice
from voting.membership import fix_groups
from voting.models import Voter


@dataclass
class Grouping:
    moves: dict[Named, str] = field(default_factory=dict)  # The group's name, for each voter who is not in it yet.
    new_groups: list[str] = field(default_factory=list)


def plan_groups(
    study_id: int, group_of: Mapping[str, str], voters: Mapping[str, Named], warnings: list[Notice]
) -> Grouping:
    """`voters` are the file's and the study's, by name in lower case."""
    if not group_of:
        return Grouping()
    stored = Voter.objects.filter(study=study_id, person=None)
    present = dict(stored.exclude(group=None).values_list("pk", "group__name"))
    of_account = dict(stored.exclude(linked_to=None).values_list("pk", "linked_to__person__group__name"))
    moves = {}
    overruled = []
    for name, group in group_of.items():
        voter = voters.get(name.casefold())
        if not voter:
            continue
        if group_key(present.get(voter.pk, "")) != group_key(group):
            moves[voter] = group
        if voter.pk in of_account and group_key(of_account[voter.pk] or "") != group_key(group):
            overruled.append(voter.name)
    known = groups_by_key()
    new_groups = sorted(group for group in set(moves.values()) if group_key(group) not in known)
    leavers = [voter.name for voter in moves if voter.pk in present]
    _warn(warnings, "Groups that are new here are added under People: {names}.", new_groups)
    _warn(warnings, "Voters move from their group to the one that the file names: {names}.", leavers)
    _warn(warnings, "Linked voters count in their account’s group, not the file’s: {names}.", overruled)
    return Grouping(moves, new_groups)


def write_groups(study_id: int, grouping: Grouping) -> None:
    """Every voter has its `pk` by now."""
    known = groups_by_key()
    ids = {}
    for name in sorted(set(grouping.moves.values())):
        group = known.get(group_key(name)) or find_or_create_group(name)
        ids[name] = group.pk
    update(Voter, ("group",), ((ids[name], voter.pk) for voter, name in grouping.moves.items()))
    if grouping.moves:
        fix_groups(study_id, {voter.pk for voter in grouping.moves})


def _warn(warnings: list[Notice], sentence: str, names: list[str]) -> None:
    if names:
        warnings.append(Notice(sentence.format(names=listed(names))))
