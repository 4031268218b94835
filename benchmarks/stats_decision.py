"""Does the decision find two camps, stay with one model where tastes agree, and value its own choice honestly?

python -m benchmarks.stats_decision [gains] [random] [chosen]
"""

import sys
from collections import Counter

import numpy as np

from scenes.simulations.decision import decision_from, given, true_gain, two_camps
from scenes.simulations.pairs import chosen_votes, own_votes
from scenes.simulations.teams import Team

TEAMS, CHOSEN_TEAMS = 40, 10  # Choosing pairs takes a fit for every round of votes.
VOTES_EACH = 40


def report_camps(*, chosen: bool, models: int = 8, people: int = 30, lift: float = 0.0) -> None:
    rows, gains = [], []
    for seed in range(CHOSEN_TEAMS if chosen else TEAMS):
        team = two_camps(seed, models, people, lift)
        table = chosen_votes(team, VOTES_EACH) if chosen else team.random_votes(VOTES_EACH)
        decision, best = decision_from(table), team.truth.argmax(axis=1)
        found = set(decision.sets[decision.recommended - 1].models) == set(table.models[:2])
        right = np.mean(given(decision, table, decision.recommended) == best)
        rows.append((found, decision.outcome == "one", right, np.mean(own_votes(table).argmax(axis=1) == best)))
        if len(decision.sets) > 1 and (gain := decision.sets[1].gain):
            gains.append((gain.value, true_gain(team, decision, table)))
    name = f"{'chosen' if chosen else 'random'} pairs, {people} people, {models} models{', both above' * bool(lift)}"
    print(f"  {name:48}" + "{:6.0%}{:6.0%}{:6.0%}{:6.0%}{:6.0f}{:6.0f}".format(*np.mean(rows, 0), *np.mean(gains, 0)))


def report_identical(*, chosen: bool, people: int = 30) -> None:
    teams = [Team.draw(seed, people=people, personal=0) for seed in range(CHOSEN_TEAMS if chosen else TEAMS)]
    tables = (chosen_votes(team, VOTES_EACH) if chosen else team.random_votes(VOTES_EACH) for team in teams)
    outcomes = Counter(decision_from(table).outcome for table in tables)
    print(f"  {'chosen' if chosen else 'random'} pairs, {people} people: {dict(outcomes.most_common())}")


def report_honesty(personal: float) -> None:
    rows, advised = [], []
    for seed in range(TEAMS):
        team = Team.draw(seed, personal=personal)
        table = team.random_votes(VOTES_EACH)
        decision = decision_from(table)
        if len(decision.sets) > 1 and (gain := decision.sets[1].gain):
            true = true_gain(team, decision, table)
            rows.append((gain.value, true, gain.low <= true <= gain.high))
            advised += [true] * (decision.recommended > 1)
    counts = f"{len(advised):5} of {TEAMS}{sum(true <= 0 for true in advised):5}"
    print(f"  personal spread {personal}" + "{:7.1f}{:7.1f}{:7.0%}".format(*np.mean(rows, axis=0)) + counts)


def report_gains() -> None:
    print("Tastes spread evenly: gain claimed, true, covered by its interval; more models advised, and in vain")
    for personal in (0.3, 0.6, 1.0):
        report_honesty(personal)


def report_teams(*, chosen: bool) -> None:
    print("Two camps: the two right models, 'one is enough', people right, by own-votes choix, gain claimed, true")
    for shape in ({"models": 4}, {"models": 6}, {}, {"people": 12}, {"people": 60}, {"lift": 1}):
        report_camps(chosen=chosen, **shape)
    print("Identical tastes: teams by outcome")
    for people in (12, 30):
        report_identical(chosen=chosen, people=people)


if __name__ == "__main__":
    for part in sys.argv[1:] or ("gains", "random", "chosen"):
        if part == "gains":
            report_gains()
        else:
            report_teams(chosen={"random": False, "chosen": True}[part])
