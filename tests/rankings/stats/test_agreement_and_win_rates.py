from itertools import combinations

import numpy as np
import pytest
from sklearn.metrics import cohen_kappa_score

from rankings.stats.agreement import Comparisons
from rankings.stats.leanings import first_wins, longer_wins
from rankings.stats.table import VoteTable
from rankings.stats.win_rates import Ties, tally_of, win_rate

WINNERS = ("model_a", "tie", "model_b")


def tally(scores, prompts=None):
    return tally_of(np.arange(len(scores)) if prompts is None else np.array(prompts), np.array(scores, float))


def table(rows, **fields):
    names = ("voter", "prompt", "model_a", "model_b", "winner")
    return VoteTable.build(**dict(zip(names, zip(*rows, strict=True), strict=True)), models="xyz", **fields)


@pytest.mark.parametrize(("ties", "expected"), [(Ties.HALF, 70), (Ties.NO_WIN, 60), (Ties.DROPPED, 75)])
def test_ties_count_as_the_formula_says(ties, expected):
    found = win_rate([[tally([1] * 6 + [0.5] * 2 + [0] * 2)]], ties)
    assert (found.wins, found.ties, found.losses, found.rate) == (6, 2, 2, pytest.approx(expected))


def test_only_ties_give_no_rate_when_ties_are_dropped():
    assert win_rate([[tally([0.5, 0.5])]], Ties.DROPPED).rate is None


def test_judges_weigh_equally_whatever_their_numbers_of_verdicts_and_dimensions():
    assert win_rate([[tally([1] * 50), tally([0] * 2)], [tally([1] * 4)]]).rate == pytest.approx(75)


def test_a_few_wins_and_no_loss_leave_room_for_doubt():
    assert win_rate([[tally([1, 1, 1])]]).lead == 0
    assert win_rate([[tally([1] * 30, prompts=[7] * 30)]]).lead == 0
    assert win_rate([[tally([1] * 12)]]).lead == 1


def test_the_interval_keeps_its_promise_when_votes_on_a_prompt_go_together():
    rng, prompts, covered = np.random.default_rng(0), np.repeat(np.arange(20), 10), []
    for _ in range(600):
        scores = rng.random(len(prompts)) < rng.beta(1.4, 0.6, 20)[prompts]
        found = [win_rate([[tally(scores, clusters)]]) for clusters in (prompts, None)]
        covered.append([each.low <= 70 <= each.high for each in found])
    clustered, ignoring_prompts = np.mean(covered, axis=0)
    assert 0.93 <= clustered <= 0.985
    assert ignoring_prompts < 0.8


def test_agreement_and_kappa_match_a_count_of_every_pair_of_votes():
    rng = np.random.default_rng(1)
    rows = [
        (f"v{rng.integers(6)}", f"p{rng.integers(8)}", *rng.permutation(list("xyz"))[:2].tolist(), WINNERS[choice])
        for choice in rng.choice(3, 300, p=[0.6, 0.15, 0.25])
    ]

    def picked(row):
        return {"model_a": 1, "tie": 0, "model_b": -1}[row[4]] * (1 if row[2] < row[3] else -1)

    def check(found, voters):
        pairs = [
            sorted([one, other], key=lambda row: row[0] != "v0")
            for one, other in combinations(rows, 2)
            if one[0] != other[0] and one[1] == other[1] and {*one[2:4]} == {*other[2:4]} and voters(one[0], other[0])
        ]
        picks = np.array([[picked(row) for row in pair] for pair in pairs])
        for share, kept in ((found.with_ties, picks), (found.decided, picks[picks.all(axis=1)])):
            assert (share.pairs, share.percent) == (len(kept), pytest.approx(100 * np.mean(kept[:, 0] == kept[:, 1])))
        return cohen_kappa_score(*np.vstack([picks, -picks]).T)

    everyone = Comparisons(table(rows))
    check(everyone.among_themselves(), lambda *_: True)
    others = Comparisons(table([row for row in rows if row[0] != "v0"]))
    for found in (
        others.agreement(table([row for row in rows if row[0] == "v0"])),
        everyone.by_voter(everyone.table, included=frozenset(everyone.table.voters))["v0"],
    ):
        assert found.with_ties.kappa == pytest.approx(check(found, lambda *voters: "v0" in voters))


def test_votes_on_unknown_prompts_are_compared_with_nothing():
    votes = table([("one", "", "x", "y", "model_a"), ("two", "", "x", "y", "model_a")])
    assert Comparisons(votes).among_themselves().with_ties is None


def test_a_strong_model_that_is_mostly_shown_first_is_no_position_bias():
    rows = [("j", f"p{number}", "x", "y", "model_a") for number in range(20)]
    assert first_wins(table(rows)).rate is None
    assert first_wins(table([*rows, ("j", "q", "y", "x", "model_b")])).rate == 50
    assert first_wins(table([*rows, ("j", "q", "y", "x", "model_a")])).rate == 100


def test_answers_of_like_length_and_ties_say_nothing_about_length():
    rows = [("j", f"p{number}", "x", "y", winner) for number, winner in enumerate([*WINNERS, "model_a", "model_b"])]
    styles = [[[length, 0, 0, 0, 0] for length in side] for side in ([200, 200, 200, 105, 50], [100] * 5)]
    found = longer_wins(table(rows, style_a=styles[0], style_b=styles[1]))
    assert (found.wins, found.ties, found.losses) == (2, 0, 1)
