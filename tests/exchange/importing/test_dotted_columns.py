"""The page, `palate import` and `palate rank` reach the same fields."""

import json

import pytest

from exchange.importing.uploads import forms
from palate import rank_command
from scenes.making import make_study, signed_in
from tests.exchange.files import file, import_files
from tests.exchange.importing.test_pages import press, send
from tests.exchange.readers.both_ways import FILES, sample

NESTED = FILES / "nested-columns.jsonl"
SCORES = ["--map", "labels.score_a=score_a", "--map", "labels.score_b=score_b"]


@pytest.fixture
def browser(admin):
    make_study(prompts=0)
    return signed_in(admin)


def menu(page, column):
    """The name of the field that says what this column holds."""
    (table,) = page.context["files"][0].tables()
    return dict(table["heads"])[column].html_name


def test_the_preview_offers_nested_fields(browser):
    page = send(browser, file("log.jsonl", sample(NESTED.name)))
    chosen = {menu(page, "labels.score_a"): "score_a", menu(page, "labels.score_b"): "score_b"}
    page = press(browser, page, **chosen)
    assert "Added 2 prompts, 4 answers, 2 models, 2 votes." in press(browser, page, "confirm").text


def test_many_files_share_the_menus_and_the_columns_in_use_keep_theirs(browser, monkeypatch):
    monkeypatch.setattr(forms, "MOST_MENUS", 6)
    usage = {f"count{number}": number for number in range(20)}
    records = [{"usage": usage, "data": {"prompt": "Hi?", "model": model, "answer": "Hello."}} for model in "xy"]
    page = send(browser, *(file(f"{number}.json", json.dumps([record])) for number, record in enumerate(records)))
    assert page.text.count('holds"') == 2 * (3 + 3)
    assert page.text.count('<option value="answer" selected>') == 2
    assert "send fewer files at once" in page.text
    assert "Added 1 prompt, 2 answers, 2 models." in press(browser, page, "confirm").text


def test_a_column_in_doubt_can_be_ignored_on_the_page(browser):
    page = send(browser, file("log.csv", "voter,model_a,model_b,a_on_left,winner\nann,x,y,true,left\n"))
    assert "may not always have been on the left" in page.text
    page = press(browser, page, **{menu(page, "a_on_left"): "ignore"})
    assert "This adds 2 models, 1 vote." in page.text


def test_importing_annotations_again_adds_only_the_new_one(db, tmp_path):
    make_study(prompts=0)
    assert import_files("demo", FILES / "labelstudio-full.json")["votes"] == 2
    tasks = json.loads(sample("labelstudio-full.json"))
    annotations = tasks[0]["annotations"]
    annotations.append(annotations[0] | {"completed_by": 3})
    later = tmp_path / "later.json"
    later.write_text(json.dumps(tasks))
    assert import_files("demo", later)["votes"] == 3


def test_a_corrected_mapping_is_told_how_to_replace_the_votes(db):
    make_study(prompts=0)
    arguments = ["demo", FILES / "swapped-mapped-winner.csv", "--map", "picked_place=winner", "--people"]
    import_files(*arguments, "--map", "swapped=ignore")
    again = import_files(*arguments)
    assert again["votes"] == 3
    assert sum("undo that import first" in warning for warning in again["warnings"]) == 2


def test_the_import_command_maps_nested_fields(db):
    make_study(prompts=0)
    assert import_files("demo", NESTED, *SCORES)["votes"] == 2


def test_the_rank_command_maps_nested_fields(capsys):
    rank_command.main([str(NESTED), *SCORES, "--json"])
    team = json.loads(capsys.readouterr().out)["team"]
    assert [row["model"] for row in team["ranking"]] == ["heron", "orca"]


@pytest.mark.parametrize(
    ("mapping", "words"),
    [("labels.nothing=topic", 'no column "labels.nothing" to map'), ("winner", "Map a column as COLUMN=ROLE")],
)
def test_the_rank_command_refuses_a_bad_mapping(mapping, words):
    with pytest.raises(SystemExit, match=words):
        rank_command.main([str(NESTED), *SCORES, "--map", mapping])
