"""Is "about N more votes" true? Run: python -m benchmarks.stats_settling DATA_FOLDER"""

import argparse
from pathlib import Path
from typing import NamedTuple

import numpy as np

from rankings.stats.pooling import fit_pooled
from rankings.stats.verdict import conclude
from scenes.scratch import scratch_installation
from scenes.simulations.company import Company, Texts, World

FIRST_VOTES = 20
SITTING = 5
WORLDS = {"personal spread 0.2": World(), "personal spread 0.6": World(personal_spread=0.6)}
RANGES = ((5, 30), (40, 75), (100, 150), (200, 500), (5, 500))


class Advice(NamedTuple):
    more_votes: int
    is_settled: bool
    points_lost: float


def play(texts: Texts, world: World, seed: int) -> tuple[list[Advice], list[tuple[Advice, Advice]]]:
    """What everyone is told at first; and for each who is asked for N more, that and what they are told N later.

    Only those who were asked go on, and each stops at their own N.
    """
    from rankings.standings import pooled_results
    from scenes.company_study import CompanyStudy

    company = Company(seed, texts, world)
    study = CompanyStudy(company, seed)

    def advise() -> list[Advice]:
        standings = pooled_results(fit_pooled(study.table()), study.voters)
        advice = []
        for number, voter in enumerate(study.voters):
            own = standings[voter]
            found = conclude(own.ranking, votes=own.votes, votes_needed=own.votes_needed)
            lost = company.points_lost(np.array([number]), np.array([study.models.index(own.ranking[0].model)]))
            advice.append(Advice(found.more_votes, found.is_settled, lost.item()))
        return advice

    study.vote(FIRST_VOTES)
    first = advise()
    asked = np.array([advice.more_votes for advice in first])
    kept = []
    done = 0
    for more in np.unique(asked[asked > 0]).tolist():
        study.vote(more - done, people=np.flatnonzero(asked >= more).tolist(), refit_every=SITTING)
        done = more
        later = advise()
        kept += [(first[number], later[number]) for number in np.flatnonzero(asked == more)]
    return first, kept


def show(first: list[Advice], kept: list[tuple[Advice, Advice]]) -> None:
    settled = [advice.points_lost for advice in first if advice.is_settled]
    print(f"  Settled: {len(settled) / len(first):.0%}, who lose {np.mean(settled):.1f} points")
    print(f"  Asked for more: {len(kept) / len(first):.0%}")
    print("  N            people   lost then   lost later   settled")
    for least, most in RANGES:
        told = [(then, later) for then, later in kept if least <= then.more_votes <= most]
        if told:
            rows = [(then.points_lost, later.points_lost, later.is_settled) for then, later in told]
            before, after, share = np.mean(rows, axis=0)
            print(f"  {least:3} to {most:3}{len(told):9}{before:12.1f}{after:13.1f}{share:10.0%}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--teams", type=int, default=24)
    parser.add_argument("--world", choices=WORLDS, help="only this one")
    options = parser.parse_args()
    texts = Texts.of_koala(options.data)
    with scratch_installation():
        for name in [options.world] if options.world else WORLDS:
            first, kept = [], []
            for seed in range(options.teams):
                of_all, of_asked = play(texts, WORLDS[name], seed)
                first += of_all
                kept += of_asked
            print(f"{options.teams} teams with a {name}, after {FIRST_VOTES} votes each")
            show(first, kept)


if __name__ == "__main__":
    main()
