"""Predict held-out real votes, beside choix. Run: python -m benchmarks.stats_heldout DATA_FOLDER"""

import sys
import zlib
from dataclasses import replace
from pathlib import Path

import choix
import numpy as np
from scipy.special import expit

from exchange.rank.tables import votes_of, with_discovered_topics
from exchange.readers import read_vote_log
from rankings.stats.pooling import fit_pooled
from rankings.stats.prediction import log_loss, predict
from rankings.stats.table import Floats, VoteTable
from rankings.stats.wins import win_matrix

FOLDS = 5
ALPHAS = (0.01, 0.03, 0.1, 0.3, 1.0)  # choix is given whichever scores best.


def folds(table: VoteTable) -> np.ndarray:
    """By voter and question; the turns of an MT-Bench question share what comes before the dash."""
    questions = [str(prompt).split("-")[0] for prompt in table.prompts]
    keys = (f"{table.voters[who]}|{questions[what]}" for who, what in zip(table.voter, table.prompt, strict=True))
    return np.array([zlib.crc32(key.encode()) % FOLDS for key in keys])


def by_pooling(table: VoteTable, fold: np.ndarray) -> Floats:
    scores = np.empty(len(table))
    for each in range(FOLDS):
        scores[fold == each] = predict(fit_pooled(table.select(fold != each)), table.select(fold == each))
    return scores


def by_choix(table: VoteTable, fold: np.ndarray, groups: list[np.ndarray], alpha: float) -> Floats:
    scores = np.empty(len(table))
    for rows in groups:
        for each in np.unique(fold[rows]):
            known, unseen = table.select(rows[fold[rows] != each]), rows[fold[rows] == each]
            wins = win_matrix(known.a, known.b, known.score, len(table.models))
            logits = choix.ilsr_pairwise_dense(wins, alpha=alpha, tol=1e-4, max_iter=1000)
            scores[unseen] = expit(logits[table.a[unseen]] - logits[table.b[unseen]])
    return scores


def share_right(predicted: Floats, score: Floats) -> float:
    """Of the decided votes. A prediction of exactly one half is half right."""
    return float(((np.sign((predicted - 0.5).round(9) * (score - 0.5)) + 1) / 2)[score != 0.5].mean())


def main(folder: Path) -> None:
    for name in ("mtbench", "llmfao"):
        log = read_vote_log(folder / name / "votes.jsonl.gz")
        table = votes_of(log, name)
        fold, unlabelled = folds(table), replace(table, topics=(), topic=np.full(len(table), -1))
        found = {}
        for label, groups in (("own", table.rows_by_voter()), ("the team's", [np.arange(len(table))])):
            tried = (by_choix(table, fold, groups, alpha) for alpha in ALPHAS)
            found[f"choix on {label} votes"] = min(tried, key=lambda scores: log_loss(scores, table.score))
        found["pooled"] = by_pooling(table, fold)
        found["pooled, without topics"] = by_pooling(unlabelled, fold)
        found["pooled, discovered topics"] = by_pooling(with_discovered_topics(unlabelled, log, None), fold)
        bare = replace(unlabelled, style_a=None, style_b=None, prompt=unlabelled.topic)
        found["pooled, names alone"] = by_pooling(bare, fold)
        print(f"{name}, {len(table):,} votes: log loss, decided votes predicted right")
        for label, scores in found.items():
            print(f"  {label:28}{log_loss(scores, table.score):.3f}  {share_right(scores, table.score):.1%}")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
