"""What do twenty votes cost and give? Run: python -m benchmarks.stats_company DATA_FOLDER"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from dataclasses import replace
from pathlib import Path

import choix
import numpy as np

from rankings.stats.pooling import fit_pooled
from rankings.stats.results import people_results
from rankings.stats.table import Floats, Ints, VoteTable
from rankings.stats.wins import win_matrix
from scenes.scratch import scratch_installation
from scenes.simulations.company import PEOPLE, Company, Texts, World

VERSION_1 = "4890ccc6fe913502fd0e33380007717bea3ae61b"
ROOT = Path(__file__).resolve().parent.parent
VOTES = 20
PLAYS = 3  # Each team votes so many times afresh. One play's loss depends much on chance.
CHOIX_VOTES = (20, 50, 100, 130, 200)
CHOIX_REPEATS = 10
WORLDS = {
    "groups differ": World(),
    "groups are alike": World(group_spread=0),
    "long tasks differ": World(long_task_spread=0.5),
}
VOTERS = np.arange(PEOPLE)


def play(texts: Texts, world: World, seed: int, *, with_groups: bool = True) -> dict[str, float]:
    """One team's figures, as means of its plays."""
    company = Company(seed, texts, world)
    plays = [_play_once(company, seed * PLAYS + number, with_groups) for number in range(PLAYS)]
    return {name: np.mean([found[name] for found in plays]) for name in plays[0]}


def _play_once(company: Company, dealer_seed: int, with_groups: bool) -> dict[str, float]:
    from scenes.company_study import CompanyStudy

    study = CompanyStudy(company, dealer_seed, with_groups=with_groups)
    study.vote(VOTES)
    table = study.table()

    def judge(votes: VoteTable) -> tuple[float, float]:
        people = people_results(fit_pooled(votes))
        ranked = [sorted(people[voter].ranking, key=lambda e: study.models.index(e.model)) for voter in study.voters]
        low, rating, high = np.array([[(e.low, e.rating, e.high) for e in entries] for entries in ranked]).T - 1000
        truth = company.truth[VOTERS].T
        return company.points_lost(VOTERS, rating.argmax(axis=0)).mean(), ((low <= truth) & (truth <= high)).mean()

    lost, covered = judge(table)
    found = {"words": study.words.mean(), "lost": lost, "covered": covered}
    if getattr(table, "group_of", None):  # Version 1 has no groups.
        found["lost by the same votes without groups"], _ = judge(replace(table, group_of={}))
        found |= _non_voters(company, table, study.models, [str(group.pk) for group in study.groups])
    return found


def _non_voters(company: Company, table: VoteTable, models: list[str], groups: list[str]) -> dict[str, float]:
    from rankings.stats.results import group_prediction, team_result

    fit = fit_pooled(table)
    people = np.arange(PEOPLE, len(company.group))
    of_group = np.array([models.index(group_prediction(fit, group)[0].model) for group in groups])
    of_team = np.full(len(people), models.index(team_result(fit).ranking[0].model))
    return {
        "lost by a non-voter's predicted pick": company.points_lost(people, of_group[company.group[people]]).mean(),
        "lost by the team's pick for them": company.points_lost(people, of_team).mean(),
    }


def own_votes(company: Company, votes: int) -> tuple[float, float]:
    """The points lost and the words read with choix on a person's own votes, on random ballots."""
    prompts, models = company.answer_words.shape
    people = np.tile(VOTERS, CHOIX_REPEATS)
    shape = (len(people), votes)
    prompt = company.random.integers(prompts, size=shape)
    left = company.random.integers(models, size=shape)
    right = (left + company.random.integers(1, models, shape)) % models
    score = company.prefers_left(np.broadcast_to(people[:, None], shape), prompt, left, right).astype(float)

    def pick(a: Ints, b: Ints, score: Floats) -> int:
        return choix.ilsr_pairwise_dense(win_matrix(a, b, score, models), alpha=0.1, tol=1e-4).argmax()

    picks = np.array([pick(*own) for own in zip(left, right, score, strict=True)])
    return company.points_lost(people, picks).mean(), company.words(prompt, left, right).sum(axis=1).mean()


def show(label: str, teams: list[dict[str, float]]) -> None:
    print(label)
    for name in teams[0]:
        values = [team[name] for team in teams]
        digits = {"covered": 3, "words": 0}.get(name, 2)
        error = np.std(values) / len(values) ** 0.5
        print(f"  {name:42}{np.mean(values):10.{digits}f} ± {error:.{digits}f}", flush=True)


def under_version_1(data: Path, world: str, teams: int) -> list[dict[str, float]]:
    """This script again, with that commit's packages in place of today's."""
    with tempfile.TemporaryDirectory() as folder:
        archive = subprocess.run(["git", "archive", VERSION_1], cwd=ROOT, capture_output=True, check=True)
        subprocess.run(["tar", "-x", "-C", folder], input=archive.stdout, check=True)
        command = [sys.executable, __file__, data.resolve(), "--teams", str(teams), "--json", world]
        paths = {"PYTHONPATH": f"{folder}{os.pathsep}{ROOT}"}
        return json.loads(subprocess.check_output(command, cwd=folder, env=os.environ | paths))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--teams", type=int, default=24)
    parser.add_argument("--world", choices=WORLDS, help="only this one")
    parser.add_argument("--json", choices=WORLDS, help="print each team's figures in this world, and nothing else")
    options = parser.parse_args()
    texts = Texts.of_koala(options.data)
    seeds = range(options.teams)
    with scratch_installation():
        if options.json:
            print(json.dumps([play(texts, WORLDS[options.json], seed) for seed in seeds]))
            return
        print(f"{options.teams} teams after {VOTES} votes each: means, with standard errors. Losses are in points.")
        for name in [options.world] if options.world else WORLDS:
            world = WORLDS[name]
            show(f"Where {name}", [play(texts, world, seed) for seed in seeds])
            if not world.group_spread:
                show("  and nobody is put in a group", [play(texts, world, seed, with_groups=False) for seed in seeds])
                continue
            show("  under version 1", under_version_1(options.data, name, options.teams))
            if not world.long_task_spread:
                for votes in CHOIX_VOTES:
                    found = (own_votes(Company(seed, texts, world), votes) for seed in seeds)
                    show(f"  choix on {votes} random votes", [{"words": words, "lost": lost} for lost, words in found])


if __name__ == "__main__":
    main()
