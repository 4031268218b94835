"""Every call of docs/python-api.md, by its documented path. Runs on a release and on today's code alike."""

import csv
import inspect
import io
import json
import runpy
import sys
from contextlib import redirect_stdout
from pathlib import Path
from pkgutil import resolve_name
from unittest import mock

DOCUMENTED = {
    "exchange.rank": ["rank_file"],
    "studies.style": ["measure_style"],
    "rankings.stats.by_topic": ["team_by_topic", "people_by_topic"],
    "rankings.stats.classic": ["classic", "classic_by_voter", "elo_history"],
    "rankings.stats.decision": ["decide"],
    "rankings.stats.divergence": ["divergence"],
    "rankings.stats.newcomers": ["cross_validate", "OwnPrompts", "NewcomerPredictor", "NewcomerPredictor.ranking"],
    "rankings.stats.pairing": ["pair_priorities", "votes_needed"],
    "rankings.stats.plain": ["to_plain", "to_json"],
    "rankings.stats.pooling": ["fit_pooled"],
    "rankings.stats.prediction": ["predict"],
    "rankings.stats.results": ["team_result", "people_results"],
    "rankings.stats.table": ["VoteTable.build", "VoteTable.select"],
}


def import_calls():
    calls = {}
    for module, names in DOCUMENTED.items():
        for name in names:
            calls[name] = resolve_name(f"{module}:{name}")
    return calls


def describe_signature(call):
    parameters = {}
    for position, parameter in enumerate(inspect.signature(call).parameters.values()):
        is_variadic = parameter.kind in (parameter.VAR_POSITIONAL, parameter.VAR_KEYWORD)
        described = {"required": parameter.default is parameter.empty and not is_variadic}
        if parameter.kind is parameter.POSITIONAL_OR_KEYWORD:
            described["position"] = position
        if isinstance(parameter.default, int | float):
            described["default"] = parameter.default
        parameters[parameter.name] = described
    return parameters


def build_table(calls, path):
    with path.open(newline="") as file:
        rows = list(csv.DictReader(file))
    columns = {}
    for name in ("voter", "model_a", "model_b", "winner", "prompt", "topic"):
        columns[name] = [row[name] for row in rows]
    for side in "ab":
        columns[f"style_{side}"] = [calls["measure_style"](row[f"answer_{side}"]) for row in rows]
    return calls["VoteTable.build"](**columns)


def make_calls(calls, table, fit):
    unseen = calls["VoteTable.build"](voter=[table.voters[0], "new"], model_a=["small"] * 2, model_b=["large", "new"])
    own = calls["OwnPrompts"](topics=["code"], styles=[])
    prompts = dict.fromkeys(table.voters, own)
    trust = calls["cross_validate"](fit, prompts)
    refit = calls["fit_pooled"](table, excluded=[table.voters[0]], warm_start=json.loads(json.dumps(fit.warm_start())))
    results = {
        "measure_style": list(calls["measure_style"]("# Title\n\n- **One**\n- Two\n\n```\ncode\n```")),
        "names": [list(table.voters), list(table.models)],
        "select": calls["classic"](table.select(table.rows_by_voter()[0])),
        "draws": list(fit.draws(3, seed=0).shape),
        "rated": fit.rated.tolist(),
        "refit": calls["team_result"](refit),
        "predict": calls["predict"](fit, unseen).tolist(),
        "cross_validate": trust,
        "newcomer": calls["NewcomerPredictor"](fit, prompts).ranking(own, trust),
        "elo_history": calls["elo_history"](table, table.rows_by_voter()[0]),
        "to_json": json.loads(calls["to_json"](calls["team_result"](fit))),
    }
    for name in ("team_result", "people_results", "team_by_topic", "people_by_topic"):
        results[name] = calls[name](fit)
    for name in ("decide", "pair_priorities", "votes_needed"):
        results[name] = calls[name](fit)
    for name in ("classic", "classic_by_voter", "divergence"):
        results[name] = calls[name](table)
    return calls["to_plain"](results)


def run_rank_command(*arguments):
    with (
        mock.patch.object(sys, "argv", ["palate", "rank", *map(str, arguments)]),
        redirect_stdout(io.StringIO()) as output,
    ):
        runpy.run_module("palate", run_name="__main__")
    return json.loads(output.getvalue())


def describe_python_calls(folder):
    votes = folder / "simulated-votes.csv"
    unseen = folder / "simulated-next.csv"
    calls = import_calls()
    table = build_table(calls, votes)
    fit = calls["fit_pooled"](table)
    signed = calls | {"fit.draws": fit.draws, "fit.warm_start": fit.warm_start}
    return {
        "signatures": {name: describe_signature(call) for name, call in signed.items()},
        "results": make_calls(calls, table, fit),
        "rank_file": calls["rank_file"](votes),
        "rank_command": run_rank_command(votes, "--json", "--elo-k", 16, "--predict", unseen),
    }


if __name__ == "__main__":
    print(json.dumps(describe_python_calls(Path(sys.argv[1]))))
