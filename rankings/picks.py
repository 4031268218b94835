"""Plain counts of what each person picked and why. A linked voter's picks are their member's."""

from collections import Counter, defaultdict
from collections.abc import Collection
from dataclasses import replace

from django.db.models import Q, QuerySet
from django.db.models.functions import Coalesce

from rankings.boards import Results
from rankings.loading import tabulate
from rankings.parts import PICKS
from rankings.stats.table import VoteTable
from rankings.stats.taste import Picks, count_picks
from rankings.vote_rows import read_rows
from voting.models import Choice, Vote


def picks_of(results: Results, voter_ids: Collection[int]) -> dict[int, Picks]:
    """As the analysis stored them, which is what reports show. Until it has, they are counted here."""
    if results.has_part(PICKS):
        return results.people_part(PICKS, among=voter_ids)
    theirs = Q(voter__in=voter_ids) | Q(voter__linked_to__in=voter_ids)
    votes = results.study.votes.ranked().filter(theirs)
    table = tabulate(results.study, read_rows(votes)).table
    return {int(voter): picks for voter, picks in count_with_reasons(table, votes).items()}


def count_with_reasons(table: VoteTable, votes: QuerySet[Vote]) -> dict[str, Picks]:
    """For each of the table's voters. `votes` are those in the table."""
    explained = votes.filter(choice__in=[Choice.LEFT, Choice.RIGHT]).exclude(reasons=[])
    reasons: dict[str, Counter[str]] = defaultdict(Counter)
    with_reasons: Counter[str] = Counter()
    for voter_id, given in explained.values_list(Coalesce("voter__linked_to", "voter"), "reasons"):
        reasons[str(voter_id)].update(given)
        with_reasons[str(voter_id)] += 1
    counted = {}
    for voter, picks in count_picks(table).items():
        counted[voter] = replace(picks, reasons=reasons[voter], with_reasons=with_reasons[voter])
    return counted
