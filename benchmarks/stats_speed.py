"""Time and memory of ranking, beside choix. Run: python -m benchmarks.stats_speed [fit] [command] [refit] [shapes]"""

import csv
import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import choix
import numpy as np

from rankings.stats.pairing import pair_priorities
from rankings.stats.pooling import fit_pooled
from rankings.stats.results import people_results, team_result
from rankings.stats.table import VoteTable
from scenes.simulations.teams import Team

REPEATS = 3
# The command `palate rank --json`, and the script that it is measured against.
RANK = "import sys, palate.cli; sys.argv[1:1] = ['rank', '--json']; palate.cli.main()"
CHOIX_SCRIPT = """
import collections, csv, sys, choix
models, people = {}, collections.defaultdict(list)
for row in csv.DictReader(open(sys.argv[1], newline="")):
    a, b = (models.setdefault(row[side], len(models)) for side in ("model_a", "model_b"))
    people[row["voter"]].append((a, b) if row["winner"] == "model_a" else (b, a))
for pairs in people.values():
    choix.ilsr_pairwise(len(models), pairs, alpha=0.01)
"""


def cpu_seconds(work: Callable[[], object]) -> float:
    start = time.process_time()
    work()
    return time.process_time() - start


def as_process(script: str, table: VoteTable) -> str:
    """CPU time and peak memory of a script that is given the votes as a CSV file."""
    columns = {
        "voter": np.array(table.voters, object)[table.voter],
        "model_a": np.array(table.models, object)[table.a],
        "model_b": np.array(table.models, object)[table.b],
        "winner": np.array(["model_b", "model_a"], object)[table.score.astype(int)],
    }
    if table.prompts:
        columns["prompt_id"] = table.prompt
    if len(table.topics) > 1:
        columns["topic"] = np.array(table.topics, object)[table.topic]
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "votes.csv")
        with path.open("w", newline="") as file:
            csv.writer(file).writerows([list(columns)])
            csv.writer(file).writerows(zip(*columns.values(), strict=True))
        # Linux reports a child's peak as at least its parent's, so the child reads its own.
        report = "\nprint(open('/proc/self/status').read().split('VmHWM:')[1].split()[0], file=sys.stderr)"
        before = os.times()
        command = [sys.executable, "-c", script + report, path]
        done = subprocess.run(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, check=True)
    return f"{sum(os.times()[2:4]) - sum(before[2:4]):6.1f} s {int(done.stderr.split()[-1]) / 1024:6.0f} MB"


def large(each: int = 1000) -> VoteTable:
    return Team.draw(0, people=1000, models=50).random_votes(each)


def fit() -> None:
    def with_intervals(table: VoteTable) -> object:
        fitted = fit_pooled(table)
        return team_result(fitted), people_results(fitted)

    def loop_choix(table: VoteTable) -> float:
        pairs = np.where(table.score == 1, (table.a, table.b), (table.b, table.a)).T
        people = [pairs[rows].tolist() for rows in table.rows_by_voter()]
        return cpu_seconds(lambda: [choix.ilsr_pairwise(len(table.models), own, alpha=0.01) for own in people])

    table = large()
    tenth = large(100)
    runs = [(loop_choix(table), cpu_seconds(lambda: with_intervals(table))) for _ in range(REPEATS)]
    looped, ours = np.median(runs, axis=0)
    smaller = cpu_seconds(lambda: with_intervals(tenth))
    print("1,000,000 votes, 1,000 people, 50 models")
    print(f"  choix.ilsr_pairwise for each person {looped:6.2f} s")
    print(f"  pooled fit with intervals           {ours:6.2f} s, {ours / looped:.2f} of that")
    print(f"  each run, as a share of choix's     {', '.join(f'{own / peer:.2f}' for peer, own in runs)}")
    print(f"  the same on 100,000 votes           {smaller:6.2f} s")


def command() -> None:
    print("The whole command on that million votes")
    print(f"  read the CSV and loop choix {as_process(CHOIX_SCRIPT, large())}")
    print(f"  rank --json                 {as_process(RANK, large())}")


def refit() -> None:
    team = Team.draw(0, people=300, models=10, topics=6, topic=0.3, prompts=300, luck=0.5)
    table = team.random_votes(334)
    style = team.random.lognormal(1, 1, (300, 10, 5)).round()
    table = replace(table, style_a=style[table.prompt, table.a], style_b=style[table.prompt, table.b])
    saved = json.loads(json.dumps(fit_pooled(table.select(np.arange(len(table) - 1))).warm_start()))
    fitted = fit_pooled(table, warm_start=saved)
    print("One more vote on 100,000: 300 people, 10 models, 6 topics, 300 prompts, with style")
    for name, work in {
        "fit from nothing": lambda: fit_pooled(table),
        "fit from a warm start": lambda: fit_pooled(table, warm_start=saved),
        "everyone's results": lambda: (team_result(fitted), people_results(fitted)),
        "everyone's pair priorities": lambda: pair_priorities(fitted),
    }.items():
        print(f"  {name:28}{cpu_seconds(work):6.2f} s")


def shapes() -> None:
    print("rank --json on awkward logs")
    for name, (team, each) in {
        "1 voter, 100,000 votes, 200 models": (Team.draw(0, people=1, models=200), 100_000),
        "20,000 voters, 2 votes each, 20 models": (Team.draw(0, people=20_000, models=20), 2),
        "5,000 voters, 2 votes each, 200 models": (Team.draw(0, people=5000, models=200), 2),
        "300 voters, 300 votes each, 200 models": (Team.draw(0, people=300, models=200), 300),
        "100,000 votes, nearly all on new prompts": (Team.draw(0, people=500, prompts=10**6, luck=0.5), 200),
        "the million with 8 topics, 2,000 prompts": (
            Team.draw(0, people=1000, models=50, topics=8, topic=0.3, prompts=2000, luck=0.5),
            1000,
        ),
    }.items():
        print(f"  {name:42}{as_process(RANK, team.random_votes(each))}", flush=True)


if __name__ == "__main__":
    parts = {"fit": fit, "command": command, "refit": refit, "shapes": shapes}
    for part in sys.argv[1:] or parts:
        parts[part]()
