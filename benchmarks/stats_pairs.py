"""What do chosen pairs gain over random ones? Run: python -m benchmarks.stats_pairs"""

import numpy as np

from rankings.stats.pairing import votes_needed
from rankings.stats.pooling import fit_pooled
from rankings.stats.results import team_result
from scenes.simulations.pairs import chosen_votes, first_votes, own_votes, points_lost, pooled
from scenes.simulations.teams import Team, by_model

TEAMS = 40
STOPS = (20, 40, 70, 100)


def main() -> None:
    lost, team_error, settled = [], [], []
    for seed in range(TEAMS):
        team = Team.draw(seed)
        at_random, chosen = team.random_votes(STOPS[-1]), chosen_votes(team, STOPS[-1])
        ways = ((own_votes, at_random), (pooled, at_random), (pooled, chosen))
        lost.append([[points_lost(team, way(first_votes(votes, n))).mean() for n in STOPS] for way, votes in ways])
        boards = (by_model(team_result(fit_pooled(first_votes(votes, 40))).ranking) for votes in (at_random, chosen))
        team_error.append([np.abs(board - team.truth.mean(axis=0)).mean() for board in boards])
        early = first_votes(chosen, 40)
        needed = votes_needed(fit_pooled(early))
        losses = zip(early.voters, points_lost(team, pooled(early)), strict=True)
        settled += [loss for voter, loss in losses if needed[voter] == 0]
    print(f"Rating points lost by following the top pick: {TEAMS} teams of 30 people, 8 models, spreads 0.6")
    print(f"{'Votes per person':34}" + "".join(f"{stop:7}" for stop in STOPS))
    names = ("choix on own votes, random pairs", "pooled, random pairs", "pooled, chosen pairs")
    for name, row in zip(names, np.mean(lost, axis=0), strict=True):
        print(f"{name:34}" + "".join(f"{value:7.1f}" for value in row))
    print("Team ranking's mean error after 40 votes each: {:.1f} random, {:.1f} chosen".format(*np.mean(team_error, 0)))
    print(f"Called settled after 40 votes: {len(settled) / TEAMS / 30:.0%}, who lose {np.mean(settled):.1f} points")


if __name__ == "__main__":
    main()
