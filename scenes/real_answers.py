"""The real answers in the public data sets, each with its prompt and the names of its set's models."""

import csv
import json
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

Z_BENCH_FIRST_MODEL = 3  # The columns before it hold the prompt, its topic and a reference answer.


@dataclass(frozen=True)
class RealAnswer:
    model: str
    prompt: str  # Every turn asked so far.
    text: str


def read_sets(folder: Path) -> dict[str, list[RealAnswer]]:
    return {
        "MT-Bench": list(_mt_bench(folder)),
        "Koala": list(read_koala(folder)),
        "LLMFAO": list(_llmfao(folder)),
        "AlpacaEval": list(_alpaca_eval(folder)),
        "Z-Bench": list(_z_bench(folder)),
    }


def read_held_out(folder: Path) -> list[RealAnswer]:
    """Answers in other tools' files. Keep them out of sight while writing a rule, and they can test it."""
    return [*_arena_hard(folder), *_auto_arena(folder), *_tulu(folder)]


def _lines(path: Path) -> list[dict[str, Any]]:
    with path.open(encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]


def _mt_bench(folder: Path) -> Iterator[RealAnswer]:
    for row in _lines(folder / "mtbench/answers.jsonl"):
        for turn, text in enumerate(row["answers"], start=1):
            yield RealAnswer(row["model"], "\n".join(row["prompts"][:turn]), text)


def read_koala(folder: Path) -> Iterator[RealAnswer]:
    for path in sorted(folder.glob("koala/outputs/*.json")):
        for row in json.loads(path.read_bytes()):
            yield RealAnswer(path.stem, row["instruction"], row["output"])


def _llmfao(folder: Path) -> Iterator[RealAnswer]:
    prompts = {row["id"]: row["text"] for row in _lines(folder / "llmfao/prompts.jsonl")}
    for row in _lines(folder / "llmfao/results.jsonl"):
        yield RealAnswer(row["name"], prompts[row["prompt"]], row["result"])


def _alpaca_eval(folder: Path) -> Iterator[RealAnswer]:
    for path in sorted(folder.glob("alpaca-eval/*.json")):
        for row in json.loads(path.read_bytes()):
            yield RealAnswer(row["generator_2"], row["instruction"], row["output_2"])


def _z_bench(folder: Path) -> Iterator[RealAnswer]:
    with (folder / "formats/wide_zbench_zh.csv").open(encoding="utf-8-sig", newline="") as lines:
        header, *rows = csv.reader(lines)
    for row in rows:
        for column in range(Z_BENCH_FIRST_MODEL, len(header)):
            if row[column]:
                yield RealAnswer(header[column], row[0], row[column])


def _arena_hard(folder: Path) -> Iterator[RealAnswer]:
    for row in _lines(folder / "formats/arenahard_answer_gpt-4-0613.first100.jsonl"):
        question, reply = row["messages"]
        yield RealAnswer(row["model"], question["content"], reply["content"]["answer"])


def _auto_arena(folder: Path) -> Iterator[RealAnswer]:
    with (folder / "formats/autoarena_gpt-4-0314.csv").open(encoding="utf-8", newline="") as lines:
        for row in csv.DictReader(lines):
            yield RealAnswer(row["model"], row["prompt"], row["response"])


def _tulu(folder: Path) -> Iterator[RealAnswer]:
    for row in _lines(folder / "formats/tulu_eval_instances.first200.jsonl"):
        for completion in row["completions"]:
            yield RealAnswer(completion["model"], row["prompt"], completion["completion"])


def read_every_text(folder: Path) -> list[str]:
    """Each distinct answer once: those of the sets, AlpacaEval's baseline, and those in the samples of file formats."""
    texts = [answer.text for answers in read_sets(folder).values() for answer in answers]
    for path in sorted(folder.glob("alpaca-eval/*.json")):
        texts += [row["output_1"] for row in json.loads(path.read_bytes())]
    texts += [answer.text for answer in read_held_out(folder)]
    texts += _format_samples(folder / "formats")
    return list(dict.fromkeys(texts))


def _format_samples(folder: Path) -> Iterator[str]:
    for path in sorted(folder.glob("mtbench_answer_*.jsonl")):
        for row in _lines(path):
            yield from row["choices"][0]["turns"]
    for row in _lines(folder / "batch_output_groq.jsonl"):
        yield row["response"]["body"]["choices"][0]["message"]["content"]
    for result in json.loads((folder / "promptfoo_results_2023.json").read_bytes())["results"]:
        yield result["response"]["output"]
    for message in json.loads((folder / "sharegpt_single_axolotl.json").read_bytes())["conversations"]:
        if message["from"] == "gpt":
            yield message["value"]
