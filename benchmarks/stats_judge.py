"""What does a judge's head start add to few real votes? Run: python -m benchmarks.stats_judge DATA_FOLDER"""

import csv
import json
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np

from exchange.rank.tables import votes_of
from exchange.readers import read_vote_log
from rankings.stats.head_start import with_head_start
from rankings.stats.pooling import PooledFit, fit_pooled
from rankings.stats.prediction import log_loss, predict
from rankings.stats.scale import POINTS_PER_LOGIT
from rankings.stats.table import Floats, VoteTable

SIZES = (50, 100, 400, 1600)
DRAWS = 40


def mtbench_verdicts(folder: Path) -> VoteTable:
    lines = (folder / "gpt4_pair.jsonl").read_text(encoding="utf-8").splitlines()
    rows = [json.loads(line) for line in lines]
    return VoteTable.build(
        model_a=[row["model_a"] for row in rows],
        model_b=[row["model_b"] for row in rows],
        winner=[row["winner"].removesuffix(" (inconsistent)") for row in rows],
        prompt=[f"{row['question_id']}-{row['turn']}" for row in rows],
    )


def llmfao_verdicts(folder: Path) -> VoteTable:
    with (folder / "gpt4-crowd-comparisons.csv").open(newline="", encoding="utf-8") as file:
        rows = list(csv.DictReader(file))
    winners = {"left": "model_a", "right": "model_b", "tie": "tie"}
    return VoteTable.build(
        model_a=[row["left"] for row in rows],
        model_b=[row["right"] for row in rows],
        winner=[winners[row["winner"]] for row in rows],
        prompt=[row["prompt"] for row in rows],
    )


def compare_teams(fit: PooledFit, by_all_votes: Floats) -> tuple[float, float]:
    """The mean distance in points and the correlation, over the models that have a vote."""
    found = fit.team().mean[fit.rated]
    wanted = by_all_votes[fit.rated]
    error = found - wanted
    return POINTS_PER_LOGIT * np.abs(error - error.mean()).mean(), np.corrcoef(found, wanted)[0, 1]


def one_draw(votes: VoteTable, verdicts: VoteTable, by_all_votes: Floats, size: int, seed: int) -> list[list[float]]:
    """The log loss on all other votes and `compare_teams`: with no judge, with this one, and with it shuffled."""
    random = np.random.default_rng(seed)
    order = random.permutation(len(votes))
    known = votes.select(order[:size])
    unseen = votes.select(order[size:])
    shuffled = replace(verdicts, score=random.permutation(verdicts.score))
    found = []
    for table in (known, with_head_start(known, verdicts), with_head_start(known, shuffled)):
        fit = fit_pooled(table)
        found.append([log_loss(predict(fit, unseen), unseen.score), *compare_teams(fit, by_all_votes)])
    return found


def main(data: Path) -> None:
    for name, read_verdicts in (("mtbench", mtbench_verdicts), ("llmfao", llmfao_verdicts)):
        votes = votes_of(read_vote_log(data / name / "votes.jsonl.gz"), name)
        verdicts = read_verdicts(data / name)
        by_all_votes = fit_pooled(votes).team().mean
        print(f"{name}, {len(verdicts):,} verdicts: log loss, the team's error and correlation; {DRAWS} draws")
        print(f"{'Votes':>7}{'no judge':>23}{'GPT-4':>23}{'shuffled':>23}")
        for size in SIZES:
            draws = [one_draw(votes, verdicts, by_all_votes, size, seed) for seed in range(DRAWS)]
            cells = (f"{loss:10.4f}{error:6.1f}{alike:7.3f}" for loss, error, alike in np.mean(draws, axis=0))
            print(f"{size:7,}{''.join(cells)}", flush=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
