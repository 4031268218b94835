import pytest

from studies.answering.estimates import describe_cost
from studies.answering.previews import Spending


@pytest.mark.parametrize(
    ("spent", "cap", "estimate", "is_at_cap", "would_stop_early"),
    [
        (5, None, 100, False, False),
        (1, 3, 2, False, False),
        (1, 3, 2.5, False, True),
        (3, 3, 2, True, False),
        (0, 0, 0, True, False),
    ],
)
def test_a_preview_knows_whether_the_cap_bars_a_run_or_cuts_it_short(spent, cap, estimate, is_at_cap, would_stop_early):
    spending = Spending(spent, cap, estimate)
    assert (spending.is_at_cap, spending.would_stop_early) == (is_at_cap, would_stop_early)


@pytest.mark.parametrize(
    ("cost", "unpriced", "sentence"),
    [
        (None, ["A"], "4 calls, at an unknown cost: no prices are set."),
        (0.001, [], "4 calls, for under $0.01."),
        (1234.5, ["A", "B"], "4 calls, for about $1,234.50, plus an unknown cost for A, B."),
    ],
)
def test_a_cost_is_put_into_one_sentence(cost, unpriced, sentence):
    assert describe_cost("4 calls", cost, unpriced) == sentence
