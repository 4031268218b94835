"""Every answer in the public data sets, including those in the samples of file formats."""

import csv
import json
from collections.abc import Iterator
from pathlib import Path

from benchmarks.real_answers import _lines, read_sets


def read_every_text(folder: Path) -> list[str]:
    """Each distinct answer once: those of the sets, AlpacaEval's baseline, and those in the samples of file formats."""
    texts = [answer.text for answers in read_sets(folder).values() for answer in answers]
    for path in sorted(folder.glob("alpaca-eval/*.json")):
        texts += [row["output_1"] for row in json.loads(path.read_bytes())]
    texts += _format_samples(folder / "formats")
    return list(dict.fromkeys(texts))


def _format_samples(folder: Path) -> Iterator[str]:
    for row in _lines(folder / "arenahard_answer_gpt-4-0613.first100.jsonl"):
        yield row["messages"][-1]["content"]["answer"]
    for path in sorted(folder.glob("mtbench_answer_*.jsonl")):
        for row in _lines(path):
            yield from row["choices"][0]["turns"]
    for row in _lines(folder / "tulu_eval_instances.first200.jsonl"):
        yield from (completion["completion"] for completion in row["completions"])
    for row in _lines(folder / "batch_output_groq.jsonl"):
        yield row["response"]["body"]["choices"][0]["message"]["content"]
    for result in json.loads((folder / "promptfoo_results_2023.json").read_bytes())["results"]:
        yield result["response"]["output"]
    for message in json.loads((folder / "sharegpt_single_axolotl.json").read_bytes())["conversations"]:
        if message["from"] == "gpt":
            yield message["value"]
    with (folder / "autoarena_gpt-4-0314.csv").open(encoding="utf-8", newline="") as lines:
        yield from (row["response"] for row in csv.DictReader(lines))
