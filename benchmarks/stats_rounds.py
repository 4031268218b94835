"""Does a round tell each group rightly whether to switch, and turn down a model that is no better?

python -m benchmarks.stats_rounds [ROUNDS]
"""

import sys
from collections.abc import Callable

import numpy as np
from scipy.stats import binom

from scenes.simulations.rounds import (
    BETTER_FOR_ONE,
    CHALLENGER,
    GROUPS,
    NO_BETTER,
    Setting,
    SimulatedRound,
    is_right,
    palates_calls,
    simulate_round,
)

ROUNDS = 200
FIRST_SEED = 10_000  # The rule's thresholds were chosen on seeds under 1,000.
SETTINGS = {
    "Everyone votes, no luck": Setting(),
    "Everyone votes, luck 0.5": Setting(luck=0.5),
    "Everyone votes, luck 0.75": Setting(luck=0.75),
    "Luck 0.75, 30 prompts": Setting(luck=0.75, prompts=30),
    "Groups alike before, no luck": Setting(group_spread=0),
    "Groups alike before, luck 0.75": Setting(group_spread=0, luck=0.75),
    "A third vote, no luck": Setting(one_in=3),
    "A third vote, luck 0.75": Setting(one_in=3, luck=0.75),
}


def counted_calls(simulated: SimulatedRound) -> list[str]:
    """The baseline: switch on a sign test with 10% shared among the groups, and stay on a plain majority."""
    table = simulated.table
    challenger = table.models.index(CHALLENGER)
    won = np.where(table.a == challenger, table.score, 1 - table.score)
    group_of_vote = np.array([table.group_of[voter] for voter in table.voters])[table.voter]
    calls = []
    for group in simulated.present:
        rows = (group_of_vote == group) & ((table.a == challenger) | (table.b == challenger))
        wins = won[rows].sum()
        if binom.sf(wins - 1, rows.sum(), 0.5) <= 0.1 / GROUPS:
            calls.append("switch")
        else:
            calls.append("stay" if wins < rows.sum() / 2 else "not_yet_known")
    return calls


def measure(rule: Callable[[SimulatedRound], list[str]], setting: Setting, rounds: int) -> str:
    seeds = range(FIRST_SEED, FIRST_SEED + rounds)
    mixed = [rule(simulate_round(seed, BETTER_FOR_ONE, setting)) for seed in seeds]
    equal = [rule(simulate_round(seed + rounds, NO_BETTER, setting)) for seed in seeds]
    right = np.mean([is_right(calls, BETTER_FOR_ONE) for calls in mixed])
    wrong = np.mean([calls[0] == "stay" or "switch" in calls[1:] for calls in mixed])
    advised = np.mean(["switch" in calls for calls in equal])
    return f"{right:8.1%}{wrong:8.1%}{advised:8.1%}"


if __name__ == "__main__":
    rounds = int(sys.argv[1]) if sys.argv[1:] else ROUNDS
    print("Every group right, some group wrong, a model that is no better advised: Palate, then counting votes")
    for name, setting in SETTINGS.items():
        figures = [measure(rule, setting, rounds) for rule in (palates_calls, counted_calls)]
        print(f"  {name:32}{figures[0]}  |{figures[1]}", flush=True)
