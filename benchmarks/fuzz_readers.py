"""Feed damaged files to the readers. Anything but a result or a ReadError stops the run with its traceback."""

import argparse
import gzip
import json
import random
import tempfile
from collections import Counter
from contextlib import suppress
from pathlib import Path
from typing import Any

from exchange.readers import Options, ReadError, Source, read_files, read_vote_log
from tests.exchange.readers.files import archive, chat, ods, ods_cell, ods_row, unpacked, xlsx

TEXTS = [
    b"voter,model_a,model_b,winner,time,turn\nu,p,q,tie,2025-01-31,1\nv,q,p,left,13/01/2025,2\n",
    b'prompt;gpt-4;claude;gpt-4 latency;winner\n"Hi\nthere";Hello;Hey;1,5;claude\n',
    b",gpt-4,,claude,\nprompt,Answer,Latency,Answer,Latency\nHi,Hello,2 s,Hey,1.5\nTotal,,3,,4\n",
    b"| prompt | model | answer |\n|---|---|---|\n| Hi | m | Hello |\n",
    b'word,[p] Say {{word}},Status,[q] short\nhi,Hello,PASS,"[FAIL] (0.0)\n\nNo\n---\nHey"\n',
    b"model,messages\nm,\"[{'role': 'user', 'content': 'a'}\n {'role': 'assistant', 'content': 'b'}]\"\n",
    b"prompts: ['Say {{a}}']\ntests:\n  - vars:\n      a: &b hi\n  - vars: {a: *b}\n",
    "Write a poem, a short one\nНапиши письмо\n".encode("cp1251"),
    "prompt\tmodel\tanswer\r\nHi\tm\tHello\r\n".encode("utf-16"),
]
PAIR = {"model_a": "p", "model_b": "q", "winner": "tie", "judge": "u", "tstamp": 1.7e9, "turn": 1}
HISTORY = {"1": {"role": "user", "content": "a", "childrenIds": ["2"]}, "2": {"parentId": "1", "model": "p"}}
RECORDS = [
    {"prompt": ["a", "b"], "context": chat("x"), "topic": "t", "model": "m", "answer": ["c", "d"], "latency": 1},
    {"prompt": "a", "answer_a": "b", "answer_b": "c", "reasons": ["r"], "comment": "c", "source": "judge"} | PAIR,
    {"conversation_a": chat("a", "b"), "conversation_b": chat("a", [{"type": "text", "text": "c"}])} | PAIR,
    {"messages": chat("a", "b")},
    {"question_id": 1, "model_id": "m", "choices": [{"turns": [{"content": "a"}]}]},
    {"question_id": 1, "model_1": "p", "model_2": "q", "g1_winner": "tie", "g2_winner": "tie", "judge": ["j"]},
    {"uid": "a", "model": "q", "baseline": "p", "judge": "j", "games": [{"score": "A>B"}, {"score": "A=B"}]},
    {"instruction": "a", "output_1": "b", "output_2": "c", "generator_1": "p", "generator_2": "q", "preference": 1},
    {"instruction": "a", "instances": [{"input": "b"}]},
    {"custom_id": "a", "body": {"messages": chat("a"), "system": "s"}},
    {"custom_id": "a", "response": {"body": {"output": [{"type": "message", "content": [{"text": "b"}]}]}}},
    {"id": 1, "prompt": "a", "completions": [{"model": "m", "completion": "b"}]},
    {"results": {"results": [{"prompt": {"raw": "a"}, "provider": {"id": "p"}, "response": {"output": "b"}}]}},
    {"columns": ["prompt", "gpt-4"], "data": [["a", "b"]]},
    {
        "data": {"rating": 1, "model_id": "p", "sibling_model_ids": ["q"], "tags": ["t"]},
        "meta": {"chat_id": "c", "message_id": "2"},
        "snapshot": {"chat": {"history": {"messages": HISTORY}}},
    },
]
ROWS = [["prompt", "model", "answer", "cost"], ["", "p", "Hello", 1.5], ["", "q", True]]
WORKBOOKS = [
    unpacked(xlsx(lambda book: book.worksheets()[0].merge_range("A2:A3", "Hi"), One=ROWS, Two=[["prompt"], ["Hi"]])),
    unpacked(ods(ods_row("prompt", "gpt-4"), ods_row(ods_cell("Hi", 'table:number-rows-spanned="2"'), "Hello"))),
]
PIECES = [b"", b'"', b",", b"\n", b"\r", b"\0", b"\xff", b"[", b"{}", b"null", b"1e999", b"\\ud800", b"prompt", b"99"]
VALUES = [None, True, -1, 1e308, float("nan"), 10**30, "", " ", "\ud800", "\0", "1", "²", [], [[]], [None], {}, [{}]]


def _with_bytes_changed(sample: bytes, chance: random.Random) -> bytes:
    data = bytearray(sample)
    for _ in range(chance.randint(1, 3)):
        at = chance.randrange(len(data))
        data[at : at + chance.randrange(6)] = chance.choice(PIECES)
    return bytes(data)


def _with_a_value_changed(value: Any, chance: random.Random) -> Any:
    if not isinstance(value, dict | list) or not value or chance.random() < 0.15:
        return chance.choice([*VALUES, value, [value], {"content": value}])
    copy = value.copy()
    key = chance.choice(list(value) if isinstance(value, dict) else range(len(value)))
    copy[key] = _with_a_value_changed(value[key], chance)
    return copy


def _damaged(chance: random.Random) -> bytes:
    kind = chance.random()
    if kind < 0.35:
        return _with_bytes_changed(chance.choice([*TEXTS, json.dumps(chance.choice(RECORDS)).encode()]), chance)
    if kind < 0.85:
        record = chance.choice(RECORDS)
        records = [record, _with_a_value_changed(record, chance)][chance.randrange(2) :]
        return chance.choice([json.dumps(records), "\n".join(map(json.dumps, records))]).encode()
    members = chance.choice(WORKBOOKS)
    if kind < 0.97:
        name = chance.choice([name for name in members if "sheet" in name or "content" in name or "Strings" in name])
        return archive(members | {name: _with_bytes_changed(members[name], chance)})
    return _with_bytes_changed(chance.choice([archive(members), gzip.compress(TEXTS[0], mtime=0)]), chance)


def fuzz(runs: int, seed: int) -> Counter[str]:
    chance, outcomes = random.Random(seed), Counter[str]()
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "sample"
        for _ in range(runs):
            path.write_bytes(data := _damaged(chance))
            try:
                with suppress(ReadError):
                    read_vote_log(path)
                read_files([Source("sample", path)], Options(model="m"))
                outcomes["read"] += 1
            except ReadError:
                outcomes["refused"] += 1
            except Exception as error:
                error.add_note(f"The file was {data[:1000]!r}")
                raise
    return outcomes


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=20_000)
    parser.add_argument("--seed", type=int, default=0)
    outcomes = fuzz(**vars(parser.parse_args()))
    print(f"{outcomes['read']:,} damaged files read, {outcomes['refused']:,} refused, no traceback.")


if __name__ == "__main__":
    main()
