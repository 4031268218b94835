import csv
import gzip
import io
import re
import zipfile
from datetime import UTC, datetime

import pytest
from django.core.exceptions import ValidationError
from django.core.management import call_command

from exchange.exports import formats
from exchange.importing.storing.bundles import store_bundle
from exchange.readers.records import AnswerRow, Bundle, PromptRow, VoteRow, Winner
from scenes.making import MODELS, make_study, vote_for
from scenes.needs import public_data
from studies.models import Study
from tests.exchange.files import exported, import_files, records, totals

FORMATS = ("csv", "xlsx", "jsonl")
NASTY = [
    *("=1+1", "'=SUM(A1)", "+49 30 1234", "-x", "@home", "\tTab first", "''-quoted", "'plain"),
    *('a,b;"c"', "two\r\nlines\rand\nmore", " padded ", "007", "1e5", "TRUE", "null", "2024-01-02"),
    *('["looks", "listed"]', '["one"]', '[{"role": "user", "content": "hi"}]', "<r>rich & <t></r>", "_x000D_"),
    *("😀 日本語 עברית", "bell\x07 and\x1f", "break\u2028and\x85", "http://example.org/a", "{=A1}"),
]
CHAT = PromptRow("chat", ("First?", "Second?"), (("system", "Be brief."),), topic="=Chat")


def vote(key, winner=Winner.MODEL_A, **fields):
    return VoteRow("=x", "y", winner, key=key, where="", **fields)


@pytest.fixture
def varied(member):
    study = make_study("first")
    vote_for(member, study, MODELS, times=5)
    texts = {"answer_a": ("A one", "A two"), "answer_b": ("B one", "B two")}
    votes = [
        vote("two turns", prompt=CHAT, voter="-ann", time=datetime(2024, 3, 4, 5, 6, 7, 890, UTC), **texts),
        vote(
            "one turn",
            Winner.BOTH_BAD,
            prompt=CHAT,
            turn=1,
            reasons=("tone", "Cites, or quotes; “it”"),
            has_own_reasons=True,
            comment="=Neither",
        ),
        vote("another text", prompt=CHAT, turn=1, answer_a=("Not what it said",), answer_b=("B one",)),
        vote("judged", Winner.TIE, prompt=CHAT, voter="A judge", by_judge=True, dimension="Tone", **texts),
        vote("id only", Winner.MODEL_B, prompt=PromptRow("17")),
        vote("empty", prompt=PromptRow(turns=("Both empty?",)), answer_a=("",), answer_b=("",)),
        vote("absent", prompt=PromptRow(turns=("One absent?",)), answer_a=("Here",)),
        *(vote(f"bare-{number}") for number in range(3)),
        *(
            vote(f"n{n}", prompt=PromptRow(turns=(text,)), answer_a=(text,), answer_b=(NASTY[n - 1],), comment=text)
            for n, text in enumerate(NASTY)
        ),
    ]
    failed = AnswerRow(CHAT, "z", ("",), "", status="failed", latency_ms=12, cost=0.25)
    store_bundle(study, Bundle(answers=[failed], votes=votes), name="votes")
    return study


def save(study, kind, format, folder):
    path = folder / f"{kind}.{format}"
    call_command("export", kind, "--study", study.slug, "--out", path)
    return path


def votes_of(slug):
    rows = records(exported(Study.objects.get(slug=slug), "votes"))
    return [row | {"source": row["source"] == "judge"} for row in rows]


def scores(slug, folder):
    rows = records(save(Study.objects.get(slug=slug), "rankings", "jsonl", folder).read_bytes())
    figures = ("rating", "bradley_terry", "elo", "votes")
    return {(row["scope"], row["voter"], row["model"], name): row[name] for row in rows for name in figures}


@pytest.mark.parametrize("format", FORMATS)
def test_votes_come_back_unchanged_and_add_nothing_to_their_own_study(varied, format, tmp_path):
    path = save(varied, "votes", format, tmp_path)
    assert import_files("second", path)["votes"] == 15 + len(NASTY)
    assert votes_of("second") == votes_of("first")
    again = import_files("first", path)
    assert not any(again["added"].values())
    assert varied.batches.count() == 2


@pytest.mark.parametrize("format", FORMATS)
@pytest.mark.parametrize("kind", ["prompts", "answers"])
def test_prompts_and_answers_come_back_unchanged(varied, kind, format, tmp_path):
    path = save(varied, kind, format, tmp_path)
    import_files("second", path)
    assert exported(Study.objects.get(slug="second"), kind) == exported(varied, kind)
    assert not any(import_files("first", path)["added"].values())


def test_every_score_is_the_same_after_the_round_trip_with_no_worker_running(varied, tmp_path):
    import_files("second", *(save(varied, kind, "csv", tmp_path) for kind in ("votes", "answers")))
    first = scores("first", tmp_path)
    assert {voter for _, voter, _, _ in first} == {None, "-ann", "member@example.org"}
    assert scores("second", tmp_path) == pytest.approx(first, abs=0.01)


def test_repeated_rows_stay_as_many_votes(db, tmp_path):
    (tmp_path / "in.csv").write_text("model_a,model_b,winner\n" + "x,y,model_a\n" * 3)
    import_files("first", tmp_path / "in.csv")
    out = save(Study.objects.get(), "votes", "csv", tmp_path)
    assert [import_files(slug, out, tmp_path / "in.csv")["votes"] for slug in ("first", "second")] == [3, 3]


def test_real_votes_on_conversations_survive_a_workbook(db, tmp_path):
    lines = gzip.decompress(public_data("mtbench/votes.jsonl.gz").read_bytes()).split(b"\n")
    (tmp_path / "some.jsonl").write_bytes(b"\n".join(lines[::20]))
    first = import_files("first", tmp_path / "some.jsonl")
    second = import_files("second", save(Study.objects.get(), "votes", "xlsx", tmp_path))
    assert totals(second) == totals(first)
    assert votes_of("second") == votes_of("first")


def test_no_cell_becomes_a_formula(varied):
    cells = [
        cell for row in csv.reader(io.StringIO(exported(varied, "votes", "csv").decode(), newline="")) for cell in row
    ]
    assert "'=1+1" in cells
    assert not [cell for cell in cells if cell.startswith(tuple("=+-@\t\r"))]
    sheet = zipfile.ZipFile(io.BytesIO(exported(varied, "votes", "xlsx"))).read("xl/worksheets/sheet1.xml")
    assert b"=1+1" in sheet
    assert not re.findall(rb"<f[ >].{0,50}", sheet)


def test_a_workbook_that_cannot_hold_everything_is_refused_not_cut(study, monkeypatch):
    store_bundle(study, Bundle(answers=[AnswerRow(CHAT, "x", ("😀" * 20_000,), "")]), name="long")
    with pytest.raises(ValidationError, match=r"the answer in row 14 has 40,000\. Export CSV"):
        exported(study, "answers", "xlsx")
    monkeypatch.setattr(formats, "XLSX_ROWS", 5)
    with pytest.raises(ValidationError, match="there are more prompts"):
        exported(study, "prompts", "xlsx")


def test_battles_are_read_back_as_arena_battles(varied, tmp_path):
    path = tmp_path / "battles.jsonl"
    path.write_bytes(exported(varied, "battles", source="people"))
    import_files("second", path)
    outcome = ("voter", "model_a", "model_b", "winner")
    people = [row for row in votes_of("first") if not row["source"]]
    assert [[row[key] for key in outcome] for row in votes_of("second")] == [
        [r[key] for key in outcome] for r in people
    ]


def test_pairs_hold_the_chosen_and_the_rejected_conversation_of_decided_votes_only(varied):
    pairs = {row["ballot_id"]: row for row in records(exported(varied, "pairs"))}
    assert [
        [message["content"] for message in pairs["two turns"][key]] for key in ("prompt", "chosen", "rejected")
    ] == [
        ["Be brief.", "First?"],
        ["A one", "Second?", "A two"],
        ["B one", "Second?", "B two"],
    ]
    assert not pairs.keys() & {"one turn", "judged", "id only", "empty", "absent"}
    assert all(
        MODELS.index(row["chosen_model"]) < MODELS.index(row["rejected_model"]) for row in list(pairs.values())[:5]
    )
