"""Feed damaged files to the readers, and check what they read. A misread, or any error but a ReadError, stops the run.

Files of every format are damaged anywhere, and what is read of them must be fit to store and the same for `import`
as for `rank`. Tables of known rows are damaged in one row, and every other row must be read exactly as it was written.
"""

import gzip
import json
import random
import tempfile
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from exchange.readers import Bundle, Options, ReadError, Source, read_files, read_vote_log
from scenes.files.building import archive, chat, ods, ods_cell, ods_row, unpacked, xlsx
from scenes.files.traces import OPENAI_TOOLS, TRACES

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
    *({"messages": messages, "tools": OPENAI_TOOLS, "reference": ["r"]} for messages in TRACES.values()),
    {"conversation_a": TRACES["openai"], "conversation_b": TRACES["anthropic"]} | PAIR,
    {"prompt": "a", "context": TRACES["openai"], "model": "m", "answer": TRACES["sharegpt"][1:]},
    {"prompt": "a", "files": [{"name": "n", "turn": 1, "text": "t"}], "answer": "b", "tool_calls": [{"name": "f"}]},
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
Known = tuple[str, ...]
KNOWN_ANSWERS: list[Known] = [
    ("prompt", "model", "answer"),
    ("Name a colour", "small", "Blue"),
    ("Name a colour", "large", "Deep green"),
    ("Count to three", "small", "1 2 3"),
    ("Count to three", "large", "One two three"),
    ("Say nothing", "small", "As you wish"),
]
KNOWN_VOTES: list[Known] = [
    ("voter", "model_a", "model_b", "winner"),
    ("support", "small", "large", "model_b"),
    ("legal", "large", "small", "tie"),
    ("sales", "small", "medium", "model_a"),
    ("finance", "medium", "large", "both_bad"),
    ("design", "large", "medium", "model_a"),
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


def _damaged_text(chance: random.Random) -> bytes:
    record = json.dumps(chance.choice(RECORDS)).encode()
    return _with_bytes_changed(chance.choice([*TEXTS, record]), chance)


def _damaged_records(chance: random.Random) -> bytes:
    record = chance.choice(RECORDS)
    changed = _with_a_value_changed(record, chance)
    records = chance.choice([[record, changed], [changed]])
    as_lines = "\n".join(map(json.dumps, records))
    return chance.choice([json.dumps(records), as_lines]).encode()


def _damaged_sheet(chance: random.Random) -> bytes:
    members = chance.choice(WORKBOOKS)
    name = chance.choice([name for name in members if "sheet" in name or "content" in name or "Strings" in name])
    return archive(members | {name: _with_bytes_changed(members[name], chance)})


def _damaged_archive(chance: random.Random) -> bytes:
    workbook = archive(chance.choice(WORKBOOKS))
    packed = gzip.compress(TEXTS[0], mtime=0)
    return _with_bytes_changed(chance.choice([workbook, packed]), chance)


def _damaged_anywhere(chance: random.Random) -> bytes:
    ways = [_damaged_text, _damaged_records, _damaged_sheet, _damaged_archive]
    (damage,) = chance.choices(ways, weights=[35, 50, 12, 3])
    return damage(chance)


def _damaged_in_one_row(chance: random.Random) -> tuple[bytes, list[Known]]:
    """The file, and its rows that are untouched."""
    header, *rows = chance.choice([KNOWN_ANSWERS, KNOWN_VOTES])
    delimiter = chance.choice([",", ";", "\t", None])
    if delimiter:
        top = [delimiter.join(header).encode()]
        lines = [delimiter.join(row).encode() for row in rows]
    else:
        top = []
        lines = [json.dumps(dict(zip(header, row, strict=True))).encode() for row in rows]
    at = chance.randrange(1, len(rows))  # The first row of JSON tells the format, as a header does.
    lines[at] = _with_bytes_changed(lines[at], chance)
    return b"\n".join(top + lines), rows[:at] + rows[at + 1 :]


def check_untouched_rows(bundle: Bundle, untouched: Sequence[Known]) -> None:
    found = []
    for answer in bundle.answers:
        # Prompts that differ only in the space around them are one, so a damaged row may lend its spacing.
        turns = [turn.strip() for turn in answer.prompt.turns]
        found.append((*turns, answer.model, *answer.replies))
    found += [(vote.voter, vote.model_a, vote.model_b, vote.winner) for vote in bundle.votes]
    survivors = [row for row in dict.fromkeys(found) if row in untouched]
    assert survivors == list(untouched), f"Rows that were not damaged are lost or changed: {found}"


def check_fit_to_store(bundle: Bundle) -> None:
    assert bundle.prompts or bundle.answers or bundle.votes or bundle.warnings, "Nothing was read, and nothing said."
    texts = []
    for prompt in bundle.prompts:
        assert any(prompt.turns) or prompt.files, prompt
        texts += [prompt.prompt_id, prompt.topic, prompt.reference, prompt.tools, *prompt.turns]
        texts += [file.name + (file.text or "") for file in prompt.files]
    for answer in bundle.answers:
        assert answer.model, answer
        assert answer.prompt.prompt_id or answer.prompt in bundle.prompts, answer
        assert not answer.prompt.turns or len(answer.replies) <= len(answer.prompt.turns), answer
        texts += [answer.model, *answer.replies]
        texts += [call.spelled_out for calls in answer.tool_calls for call in calls]
    for vote in bundle.votes:
        assert vote.model_a.casefold() != vote.model_b.casefold(), vote
        texts += [vote.voter, vote.model_a, vote.model_b, vote.comment, *(vote.answer_a or ()), *(vote.answer_b or ())]
    assert len({vote.key for vote in bundle.votes}) == len(bundle.votes), "Two votes have one key."
    assert b"\0" not in "".join(texts).encode(), texts  # Encoding fails on a lone surrogate.


def check_rank_agrees(bundle: Bundle, path: Path) -> None:
    by_people = [vote for vote in bundle.votes if not vote.by_judge]
    imported = [(vote.voter, vote.model_a, vote.model_b, vote.winner) for vote in by_people or bundle.votes]
    log = read_vote_log(path)
    ranked = list(zip(log.voter, log.model_a, log.model_b, log.winner, strict=True))
    assert ranked == imported, f"rank reads {ranked}, but import reads {imported}"


def _read_and_check(path: Path, untouched: Sequence[Known]) -> str:
    try:
        bundle = read_files([Source("sample", path)], Options(model="" if untouched else "m"))
    except ReadError:
        with suppress(ReadError):
            read_vote_log(path)
        return "refused"
    check_fit_to_store(bundle)
    check_untouched_rows(bundle, untouched)
    if bundle.votes:
        check_rank_agrees(bundle, path)
    else:
        with suppress(ReadError):
            assert not read_vote_log(path), "rank reads votes that import does not."
    return "read"


def fuzz(runs: int, seed: int) -> Counter[str]:
    chance = random.Random(seed)
    outcomes = Counter[str]()
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "sample"
        for _ in range(runs):
            if chance.random() < 0.3:
                data, untouched = _damaged_in_one_row(chance)
            else:
                data = _damaged_anywhere(chance)
                untouched = []
            path.write_bytes(data)
            try:
                outcome = _read_and_check(path, untouched)
            except Exception as error:
                error.add_note(f"The file was {data[:1000]!r}")
                raise
            outcomes[outcome] += 1
            if outcome == "read":
                outcomes["rows compared"] += len(untouched)
    return outcomes
