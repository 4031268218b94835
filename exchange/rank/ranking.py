"""Rank a vote file with no server or database: what `palate rank` does."""

import math
import sys
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from threadpoolctl import threadpool_limits

from exchange.rank import tables as rank_input
from exchange.rank import text as rank_text
from exchange.rank.files import Files, read_all
from exchange.rank.json_text import write_json
from exchange.readers import Code, ReadError, Remedies, VoteLog
from exchange.readers.cells.values import listed
from rankings.stats.by_topic import leaders_of, people_by_topic, team_by_topic
from rankings.stats.classic import DEFAULT_ELO_K, classic, classic_by_voter
from rankings.stats.divergence import divergence
from rankings.stats.figures import Classic, Ranking
from rankings.stats.groups import LEAST_OUTSIDERS, MOST_GROUPS
from rankings.stats.head_start import with_head_start
from rankings.stats.newcomers import NewcomerPredictor, OwnPrompts, cross_validate
from rankings.stats.pairing import votes_needed
from rankings.stats.plain import fields_of, to_plain
from rankings.stats.pooling import PooledFit, fit_pooled
from rankings.stats.prediction import predict as predict_votes
from rankings.stats.results import each_person, group_results, head_start_result, team_result
from rankings.stats.table import VoteTable
from rankings.stats.taste import count_picks
from rankings.stats.verdict import conclude, is_all_bad
from voting.cover import COVER_VOTES, CROWD

# A person's topics are listed from this many votes, and cut to the leaders, so that output grows only with the votes.
TOPIC_VOTES = 5
REMEDIES: Remedies = {
    Code.ENCODING_UNKNOWN: "If it is text, name its encoding with --encoding, or save it as UTF-8.",
    Code.ENCODING_GUESSED: "If letters look wrong, name another encoding with --encoding.",
    Code.COLUMNS_UNCLEAR: "You can say what a column holds with --map COLUMN=ROLE.",
}


@threadpool_limits.wrap(limits=1)
def run(
    path: Path,
    *,
    as_json: bool = False,
    elo_k: float = DEFAULT_ELO_K,
    predict: Path | None = None,
    encoding: str = "",
    verdicts: Path | None = None,
    columns: Mapping[str, str] | None = None,
) -> str:
    """The command's output. Warnings go to standard error, and a file that cannot be ranked raises ReadError."""
    _check_elo_k(elo_k)
    files = read_all(path, predict=predict, verdicts=verdicts, encoding=encoding, columns=columns or {})
    # Taken now, since the analysis puts the topics that it finds in their place.
    labels = set(files.votes.topic) - files.votes.found_topics
    analysis = _analyse(files, elo_k, lambda warning: print(warning, file=sys.stderr))
    if not as_json:
        return rank_text.render(analysis.summary, analysis.people(), count_picks(analysis.table), labels)
    return write_json(analysis.summary, analysis.people())


@threadpool_limits.wrap(limits=1)
def rank_file(
    path: Path | str,
    *,
    elo_k: float = DEFAULT_ELO_K,
    predict: Path | str | None = None,
    encoding: str = "",
    verdicts: Path | str | None = None,
    columns: Mapping[str, str] | None = None,
) -> dict[str, Any]:
    """What `palate rank --json` prints, as dictionaries and lists."""
    _check_elo_k(elo_k)
    to_predict = Path(predict) if predict else None
    of_judge = Path(verdicts) if verdicts else None
    files = read_all(Path(path), predict=to_predict, verdicts=of_judge, encoding=encoding, columns=columns or {})
    analysis = _analyse(files, elo_k, lambda warning: None)
    return to_plain(analysis.summary | {"people": dict(analysis.people())})


@dataclass(frozen=True)
class _Analysis:
    summary: dict[str, Any]
    table: VoteTable  # With the votes of excluded voters, which the fit's table lacks.
    fit: PooledFit
    classics: dict[str, Classic]  # Of the voters who have names.
    all_bad: bool  # Every vote of the team's called both answers bad.

    def people(self) -> Iterator[tuple[str, dict[str, Any]]]:
        needed = votes_needed(self.fit, self.classics)
        topics = people_by_topic(self.fit, self.classics, least_votes=TOPIC_VOTES)
        for voter, person in each_person(self.fit, self.classics):
            leaders = {topic: leaders_of(ranking) for topic, ranking in topics.pop(voter).items()}
            all_bad = self.all_bad and not person.excluded
            good_enough = _good_enough(person.ranking, person.votes, all_bad, needed[voter])
            extras = {"votes_needed": needed[voter], "good_enough": good_enough, "topics": leaders}
            yield voter, fields_of(person) | _classic_fields(self.classics[voter]) | extras


def _check_elo_k(elo_k: float) -> None:
    if not (math.isfinite(elo_k) and 0 < elo_k <= 1000):
        raise ReadError(f"Elo's K must be above 0 and at most 1000, not {elo_k:g}.")


def _analyse(files: Files, elo_k: float, warn: Callable[[str], None]) -> _Analysis:
    log = files.votes
    table = rank_input.votes_of(log, log.name)
    table = rank_input.with_discovered_topics(table, log, files.unseen)
    if files.verdicts:
        table = with_head_start(table, rank_input.verdicts_of(files.verdicts))
    fit = fit_pooled(table, excluded=log.excluded)
    warnings = [notice.worded(REMEDIES) for notice in files.notices] + _notes_on_groups(fit, files)
    for warning in warnings:
        warn(warning)
    if files.verdicts:
        warn(f"{files.verdicts.name}: the verdicts cover {files.votes_covered:,} of {len(log):,} votes.")

    team = classic(fit.table, elo_k=elo_k)
    classics = {voter: result for voter, result in classic_by_voter(table, elo_k=elo_k).items() if voter}
    counted = {voter: result for voter, result in classics.items() if voter not in log.excluded}
    pooled = team_result(fit)
    all_bad = is_all_bad(pooled.both_bad.values())
    extras = {"good_enough": _good_enough(pooled.ranking, pooled.votes, all_bad), "topics": team_by_topic(fit)}
    summary: dict[str, Any] = {
        "team": fields_of(pooled) | _classic_fields(team) | extras,
        "groups": group_results(fit),
        "head_start": _head_start(fit, files),
        "divergence": divergence(fit.table, elo_k=elo_k, team=team, people=counted),
        "warnings": warnings,
    }
    if files.unseen is not None:
        summary |= _predictions(fit, log, files.unseen)
    return _Analysis(summary, table, fit, classics, all_bad)


def _good_enough(ranking: Ranking, votes: int, all_bad: bool, needed: int | None = None) -> list[str]:
    found = conclude(ranking, votes=votes, votes_needed=needed, all_bad=all_bad)
    return [entry.model for entry in found.good_enough]


def _head_start(fit: PooledFit, files: Files) -> dict[str, Any] | None:
    result = head_start_result(fit)
    if not (result and files.verdicts):
        return None
    judges = set(files.verdicts.voter) - {""}
    judge = judges.pop() if len(judges) == 1 else None
    return fields_of(result) | {"judge": judge, "verdicts": len(files.verdicts), "votes_covered": files.votes_covered}


def _notes_on_groups(fit: PooledFit, files: Files) -> list[str]:
    named = [*files.votes.group_of.values(), *(files.unseen.group if files.unseen else ())]
    fitted = {"", *map(str.casefold, fit.groups)}
    unfitted = {name.casefold(): name for name in reversed(named) if name.casefold() not in fitted}
    if not unfitted:
        return []
    note = f"Some groups have no ranking of their own, and start from the team's: {listed(unfitted.values())}."
    if len(fit.groups) == MOST_GROUPS:
        return [f"{note} Only the {MOST_GROUPS} largest get one."]
    return [f"{note} One needs {CROWD} voters with {COVER_VOTES} votes each, and {LEAST_OUTSIDERS} voters outside it."]


def _classic_fields(result: Classic) -> dict[str, Any]:
    return {
        "bradley_terry": {model: round(rating, 4) for model, rating in result.bradley_terry.items()},
        "elo": {model: round(rating, 4) for model, rating in result.elo.items()},
        "regularised": result.regularised,
        "groups": result.groups,
    }


def _predictions(fit: PooledFit, log: VoteLog, unseen: VoteLog) -> dict[str, Any]:
    """Expected scores, and a predicted ranking for each person who appears only in the rows to predict."""
    rows: VoteTable = rank_input.rows_to_predict(unseen, fit.groups)
    new_voters = set(unseen.voter) - {"", *fit.table.voters}
    in_a_group = [voter for voter in sorted(new_voters) if rows.group_of.get(voter) in fit.groups]
    strangers = dict.fromkeys(in_a_group, OwnPrompts()) | rank_input.own_prompts(unseen, new_voters)
    if not strangers:
        return {"predictions": predict_votes(fit, rows).tolist()}
    known = rank_input.own_prompts(log, set(fit.table.voters))
    trust = cross_validate(fit, known)
    predictor = NewcomerPredictor(fit, known)
    shifts = {}
    rankings = {}
    for voter, own in strangers.items():
        _, style_shift = predictor.shifts(own)
        shifts[voter] = trust.style_weight * style_shift
        rankings[voter] = predictor.ranking(own, trust, rows.group_of.get(voter, ""))
    return {
        "predictions": predict_votes(fit, rows, shifts).tolist(),
        "newcomers": {"trust": trust, "predicted_rankings": rankings},
    }
