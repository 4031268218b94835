"""Limits too large to reach quickly are lowered. benchmarks/reader_limits.py meets them at full size."""

import gzip
import json

import pytest

from exchange.readers import ReadError, limits, read_vote_log
from scenes.files.building import chat, lines, read, xlsx
from scenes.files.oversized import PAST_A_LIMIT


def nested(levels):
    return '{"prompt": "Hi", "more": ' + "[" * (levels - 1) + "]" * (levels - 1) + "}"


FILES = {
    "columns": (limits.COLUMNS, lambda n: "prompt," + ",".join(f"c{i}" for i in range(n - 1)) + "\nHi"),
    "fields": (limits.COLUMNS, lambda n: lines({"prompt": "Hi"} | dict.fromkeys(map(str, range(n - 1))))),
    "text in CSV": (limits.CELL_CHARS, lambda n: "prompt,topic\n" + "a" * n + ",t"),
    "text in JSON": (limits.CELL_CHARS, lambda n: lines({"prompt": "a" * n})),
    "nesting": (limits.NESTING, nested),
    "nesting in YAML": (limits.NESTING, lambda n: "- vars:\n    prompt: Hi\n  more: " + "[" * (n - 2) + "]" * (n - 2)),
    "turns": (limits.TURNS, lambda n: lines({"id": 1, "prompt": ["Hi"] * n})),
    "messages": (limits.TURNS, lambda n: lines({"model": "m", "messages": chat(*["Hi", "Hello"] * n)})),
    "name": (limits.NAME_CHARS, lambda n: "prompt,model,answer\nHi," + "m" * n + ",Hello"),
}


@pytest.mark.parametrize("what", FILES)
def test_a_file_at_a_limit_is_read_and_one_past_it_refused(what):
    limit, write = FILES[what]
    assert len(read(write(limit)).prompts) == 1
    with pytest.raises(ReadError, match="limit"):
        read(write(limit + 1))


LONG = "prompt,topic\n" + "Hi,t\n" * 500
LOWERED = {
    "file": ("FILE_BYTES", 1000, LONG),
    "gzip": ("FILE_BYTES", 1000, gzip.compress(LONG.encode())),
    "rows of CSV": ("IMPORT_ROWS", 499, LONG),
    "rows of text": ("IMPORT_ROWS", 499, "Hi\n" * 500),
    "rows of JSON": ("IMPORT_ROWS", 499, json.dumps(["Hi"] * 500)),
    "rows of a sheet": ("IMPORT_ROWS", 2, xlsx(Data=[["prompt"], ["a"], ["b"], ["c"]])),
    "one row": ("LINE_BYTES", 1000, 'prompt,topic\n"' + "a\n" * 600 + '",t'),
    "workbook": ("WORKBOOK_BYTES", 1000, xlsx(Data=[["prompt"], ["Hi"]])),
    "record": ("RECORD_CHARS", 2**20, lines({"prompt": "Hi", "more": "a" * 2**22})),
    "values": ("RECORD_VALUES", 1000, lines({"prompt": "Hi", "more": ["a" * 2000] * 2000})),
    "YAML": ("YAML_CHARS", 1000, "- vars:\n    prompt: Hi\n" * 100),
}


@pytest.mark.parametrize("what", LOWERED)
def test_a_file_past_a_lowered_limit_is_refused(monkeypatch, what):
    name, limit, data = LOWERED[what]
    assert read(data).prompts
    monkeypatch.setattr(limits, name, limit)
    with pytest.raises(ReadError, match="limit"):
        read(data)


def test_ranking_has_its_own_limit_on_rows(monkeypatch, tmp_path):
    (tmp_path / "votes").write_text("model_a,model_b,winner\n" + "p,q,tie\n" * 3)
    monkeypatch.setattr(limits, "IMPORT_ROWS", 2)
    assert len(read_vote_log(tmp_path / "votes")) == 3
    monkeypatch.setattr(limits, "RANK_ROWS", 2)
    with pytest.raises(ReadError, match="limit"):
        read_vote_log(tmp_path / "votes")


@pytest.mark.parametrize(
    "what",
    [
        "YAML aliases",
        "xlsx with one far cell",
        "xlsx repeating a long text",
        "ods repeating a cell",
        "ods of a billion spaces",
    ],
)
def test_a_small_file_that_stands_for_a_huge_one_is_refused(tmp_path, what):
    PAST_A_LIMIT[what](tmp_path / "f")
    with pytest.raises(ReadError, match="limit"):
        read((tmp_path / "f").read_bytes())
