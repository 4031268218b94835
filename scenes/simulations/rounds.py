"""A simulated company that has its models, and is challenged with a new one whose true worth is known."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.special import expit

from rankings.stats.challenge import weigh_challenge
from rankings.stats.pooling import fit_pooled
from rankings.stats.table import Floats, Ints, VoteTable

GROUPS = 5
PEOPLE = 150
CHALLENGER = "challenger"
VOTES_A_ROUND = 5
EARLIER_VOTES = 20  # By each of a third of the people, on random pairs of the old models.
# Standard deviations in log odds.
TEAM_SPREAD = 0.5
PERSONAL_SPREAD = 0.2
# By group: how much better the challenger is than the model that the group has.
BETTER_FOR_ONE = (0.7, -0.5, -0.5, -0.5, -0.5)
NO_BETTER = (0.0,) * GROUPS


@dataclass(frozen=True)
class Setting:
    luck: float = 0.0  # The spread of single answers, which everyone who reads them shares.
    one_in: int = 1  # Of the people, who vote in the round.
    group_spread: float = 0.4  # Of tastes for the old models.
    old_models: int = 4
    prompts: int = 100


@dataclass(frozen=True)
class SimulatedRound:
    table: VoteTable  # The earlier votes, and then the round's.
    present: dict[str, str]  # By group.


def simulate_round(seed: int, lifts: tuple[float, ...], setting: Setting) -> SimulatedRound:
    random = np.random.default_rng(seed)
    old = setting.old_models
    group = np.arange(PEOPLE) % GROUPS
    of_groups = random.normal(0, TEAM_SPREAD, old) + random.normal(0, setting.group_spread, (GROUPS, old))
    present = of_groups.argmax(axis=1)
    of_groups = np.column_stack([of_groups, of_groups.max(axis=1) + lifts])
    taste = of_groups[group] + random.normal(0, PERSONAL_SPREAD, (PEOPLE, old + 1))
    luck = random.normal(0, setting.luck, (setting.prompts, old + 1))

    earlier_voter, earlier_prompt = _deal(random, one_in=3, each=EARLIER_VOTES, prompts=setting.prompts)
    earlier_one = random.integers(old, size=len(earlier_voter))
    earlier_other = (earlier_one + random.integers(1, old, len(earlier_voter))) % old
    round_voter, round_prompt = _deal(random, one_in=setting.one_in, each=VOTES_A_ROUND, prompts=setting.prompts)
    voter = np.concatenate([earlier_voter, round_voter])
    prompt = np.concatenate([earlier_prompt, round_prompt])
    one = np.concatenate([earlier_one, np.full(len(round_voter), old)])
    other = np.concatenate([earlier_other, present[group[round_voter]]])
    a, b = random.permuted([one, other], axis=0)

    def appeal(model: Ints) -> Floats:
        return taste[voter, model] + luck[prompt, model]

    left_wins = random.random(len(voter)) < expit(appeal(a) - appeal(b))
    models = np.array([*(f"model {number}" for number in range(old)), CHALLENGER])
    table = VoteTable.build(
        model_a=models[a].tolist(),
        model_b=models[b].tolist(),
        winner=np.where(left_wins, "model_a", "model_b").tolist(),
        voter=[f"person {number}" for number in voter],
        prompt=prompt.tolist(),
        group=[f"group {number}" for number in group[voter]],
    )
    # Real ballots note their task's length, which gives every model terms for short and long tasks.
    table = replace(table, length_percentile=prompt * 100 // setting.prompts)
    return SimulatedRound(table, {f"group {number}": str(models[model]) for number, model in enumerate(present)})


def _deal(random: np.random.Generator, *, one_in: int, each: int, prompts: int) -> tuple[Ints, Ints]:
    """Each vote's voter and prompt. The voters are drawn from the whole company, and none gets a prompt twice."""
    voters = random.choice(PEOPLE, PEOPLE // one_in, replace=False)
    dealt = [random.choice(prompts, each, replace=False) for _ in voters]
    return np.repeat(voters, each), np.concatenate(dealt)


def palates_calls(simulated: SimulatedRound) -> list[str]:
    """By group, from the two calls that end a real round."""
    found = weigh_challenge(fit_pooled(simulated.table), CHALLENGER, simulated.present)
    return [found.by_group[group].call for group in simulated.present]


def is_right(calls: list[str], lifts: tuple[float, ...]) -> bool:
    """For every group. "Not yet known" is never right."""
    return calls == ["switch" if lift > 0 else "stay" for lift in lifts]
