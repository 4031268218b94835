import pytest
from django.core.management import CommandError

from exchange.copying.duplicating import duplicate_study
from exchange.importing.storing.undoing import undo_import
from exchange.models import SharedId
from scenes.making import Api, signed_in
from studies.models import Answer, Prompt, Study
from tests.exchange.files import file, import_files
from tests.exchange.importing.test_pages import press, send
from voting.models import Vote

FILES = {
    "fruit.csv": "prompt_id,prompt\n1,Name a fruit.\n2,Name a berry.\n",
    "cities.csv": "prompt_id,prompt\n1,Name a city.\n2,Name a port.\n3,Name a capital.\n",
    "answers.csv": "prompt_id,model,answer\n1,x,Oslo.\n1,y,Lima.\n2,x,Kiel.\n",
    "third.csv": "prompt_id,model,answer\n3,x,Rome.\n",
    "votes.csv": "prompt_id,model_a,model_b,winner\n1,x,y,x\n3,x,y,y\n",
}
RIGHT = {("Name a city.", "Oslo."), ("Name a city.", "Lima."), ("Name a port.", "Kiel.")}


@pytest.fixture(autouse=True)
def folder(db, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, text in FILES.items():
        (tmp_path / name).write_text(text)
    return tmp_path


@pytest.fixture
def both(folder):
    import_files("demo", "fruit.csv")
    import_files("demo", "cities.csv")
    return Study.objects.get()


def stored():
    return {(turns[0], text) for turns, text in Answer.objects.values_list("prompt__turns", "replies__text")}


@pytest.mark.parametrize(
    "imports",
    [
        ["fruit.csv", "cities.csv", "answers.csv"],
        ["fruit.csv cities.csv", "answers.csv"],
        ["answers.csv fruit.csv cities.csv"],
    ],
)
def test_the_command_asks_which_files_prompts_are_meant(imports, folder):
    *earlier, last = (names.split() for names in imports)
    for names in earlier:
        import_files("demo", *names)
    with pytest.raises(CommandError) as refusal:
        import_files("demo", *last)
    for words in ("answers.csv, row 2", '“fruit.csv”, where 1 is "Name a fruit."', "“cities.csv”", "--prompts-from"):
        assert words in str(refusal.value)
    assert not stored()
    import_files("demo", *last, "--prompts-from", folder / "cities.csv")
    assert stored() == RIGHT


def test_answers_that_come_with_their_prompts_need_no_question():
    import_files("demo", "fruit.csv")
    import_files("demo", "cities.csv", "answers.csv")
    assert stored() == RIGHT


def test_an_id_that_only_one_file_has_needs_no_question(both):
    import_files("demo", "third.csv")
    assert stored() == {("Name a capital.", "Rome.")}


def test_a_name_that_is_no_file_of_prompts_is_refused(both):
    with pytest.raises(CommandError, match=r"no file of prompts called “towns\.csv” has the id 1"):
        import_files("demo", "answers.csv", "--prompts-from", "towns.csv")


def test_votes_take_no_prompt_from_the_file_that_was_not_chosen(both):
    result = import_files("demo", "votes.csv", "--prompts-from", "fruit.csv")
    assert list(Vote.objects.order_by("pk").values_list("prompt__turns", flat=True)) == [["Name a fruit."], None]
    assert "votes.csv, row 3: “fruit.csv” has no prompt with the id 3." in result["warnings"]


def test_two_files_of_one_name_are_told_apart(folder):
    import_files("demo", "fruit.csv")
    (folder / "fruit.csv").write_text(FILES["cities.csv"])
    import_files("demo", "fruit.csv")
    import_files("demo", "answers.csv", "--prompts-from", "fruit.csv (2)")
    assert stored() == RIGHT


def test_importing_either_file_again_adds_nothing(both):
    import_files("demo", "fruit.csv")
    import_files("demo", "cities.csv")
    assert (both.batches.count(), SharedId.objects.count()) == (2, 3)


def test_a_study_from_release_0_1_learns_the_ids_from_the_second_file(both):
    SharedId.objects.all().delete()
    import_files("demo", "cities.csv")
    import_files("demo", "answers.csv", "--prompts-from", "cities.csv")
    assert (stored(), Prompt.objects.count()) == (RIGHT, 5)


@pytest.mark.parametrize(("undone", "prompt"), [("fruit.csv", "Name a city."), ("cities.csv", "Name a fruit.")])
def test_undoing_one_file_ends_the_doubt(both, undone, prompt):
    undo_import(both.batches.get(name=undone), by=None)
    import_files("demo", "answers.csv")
    assert (prompt, "Oslo.") in stored()


def test_a_duplicate_of_the_study_asks_too(both, admin):
    copy = duplicate_study(both, name="Copy", with_answers=False, by=admin)
    with pytest.raises(CommandError, match="several different prompts"):
        import_files(copy.slug, "answers.csv")
    import_files(copy.slug, "answers.csv", "--prompts-from", "cities.csv")
    assert stored() == RIGHT


def test_the_page_asks_and_shows_each_answer_beside_its_prompt(both, admin):
    browser = signed_in(admin)
    page = send(browser, file("answers.csv", FILES["answers.csv"]))
    assert "Which file’s prompts do these ids mean?" in page.text
    assert 'name="confirm"' not in page.text
    for name, prompt in (("fruit.csv", "Name a fruit."), ("cities.csv", "Name a city.")):
        page = browser.post(page.request["PATH_INFO"], {"f0-prompts_from": name}, follow=True)
        assert f"Example 1: <bdi>{prompt}</bdi>" in page.text
    press(browser, page, "confirm")
    assert stored() == RIGHT


def test_the_api_asks_and_previews(both, admin):
    def post(**fields):
        upload = {"files": [file("answers.csv", FILES["answers.csv"])], **fields}
        return Api(admin).client.post("/api/v1/studies/demo/imports", upload)

    refusal = post()
    assert refusal.status_code == 422
    assert "'prompts_from'" in refusal.json()["detail"]
    preview = post(prompts_from="cities.csv", dry_run=True).json()
    assert [offer["name"] for offer in preview["prompt_files"]] == ["fruit.csv", "cities.csv"]
    assert preview["pairs"][0]["turns"] == [{"prompt": "Name a city.", "files": [], "answers": ["Oslo.", "Lima."]}]
    post(prompts_from="cities.csv")
    assert stored() == RIGHT
