"""A round's verdicts, on simulated companies. benchmarks/stats_rounds.py measures the same on more of them."""

import pytest

from rankings.stats.challenge import weigh_challenge
from rankings.stats.pooling import fit_pooled
from rankings.stats.table import VoteTable
from scenes.simulations.rounds import BETTER_FOR_ONE, NO_BETTER, Setting, is_right, palates_calls, simulate_round


def test_a_model_that_suits_one_group_gets_the_right_verdict_for_every_group():
    calls = [palates_calls(simulate_round(seed, BETTER_FOR_ONE, Setting())) for seed in range(15)]
    assert sum(is_right(each, BETTER_FOR_ONE) for each in calls) >= 12


def test_a_model_that_is_no_better_is_seldom_advised():
    calls = [palates_calls(simulate_round(seed, NO_BETTER, Setting())) for seed in range(20)]
    assert sum("switch" in each for each in calls) <= 2


def verdicts(people, *, present=None, votes=5, floor=3):
    """`people` holds each person's group and the model that they always pick."""
    rows = [(f"person {number}", *person, turn) for number, person in enumerate(people) for turn in range(votes)]
    table = VoteTable.build(
        model_a=["new" if turn % 2 else "old" for *_, turn in rows],
        model_b=["old" if turn % 2 else "new" for *_, turn in rows],
        winner=["model_a" if (pick == "new") == turn % 2 else "model_b" for _, _, pick, turn in rows],
        voter=[row[0] for row in rows],
        group=[row[1] for row in rows],
        models=["unheard"],
    )
    present = present or {group: "old" for group, _ in people}
    found = weigh_challenge(fit_pooled(table), "new", present, floor=floor)
    return {group: (each.call, each.basis) for group, each in found.by_group.items()}


@pytest.mark.parametrize(("floor", "legal"), [(3, ("switch", "own_votes")), (5, ("stay", "team"))])
def test_a_group_under_the_floor_follows_the_team_as_do_people_in_none(floor, legal):
    people = [("legal", "new")] * 4 + [("sales", "old")] * 12 + [("pair", "new")] * 2 + [("", "old")]
    found = verdicts(people, floor=floor)
    assert found == {"legal": legal, "sales": ("stay", "own_votes"), "pair": ("stay", "team"), "": ("stay", "team")}


@pytest.mark.parametrize(("people", "votes"), [(2, 20), (10, 4)])
def test_there_is_no_verdict_until_enough_people_hide_each_other(people, votes):
    assert verdicts([("", "new")] * people, votes=votes) == {"": ("not_yet_known", "too_few_votes")}


def test_a_group_that_has_the_challenger_stays_and_one_whose_model_has_no_votes_is_not_known():
    found = verdicts([("", "new")] * 5, present={"a": "new", "b": "unheard"})
    assert found == {"a": ("stay", "has_it"), "b": ("not_yet_known", "too_few_votes")}
