from scenes.making import Api, make_study, signed_in
from studies.models import Prompt
from tests.exchange.files import file, import_files
from tests.exchange.importing.test_pages import press, send

TEMPLATE = "prompt,city\nVisit {{city}},Oslo\nVisit {{city}},Rome\n"
FILLED = [["Visit Oslo"], ["Visit Rome"]]


def stored_turns():
    return [prompt.turns for prompt in Prompt.objects.order_by("pk")]


def test_the_preview_offers_to_fill_variables(admin):
    make_study(prompts=0)
    browser = signed_in(admin)
    page = send(browser, file("cities.csv", TEMPLATE))
    assert "<code>{{city}}</code>" in page.text
    page = browser.post(page.request["PATH_INFO"], {"f0-fill_variables": "on"}, follow=True)
    assert "This adds 2 prompts." in page.text
    press(browser, page, "confirm")
    assert stored_turns() == FILLED


def test_the_command_fills_variables_when_asked(db, tmp_path):
    (tmp_path / "cities.csv").write_text(TEMPLATE)
    assert "--fill-variables" in import_files("demo", tmp_path / "cities.csv", "--dry-run")["warnings"][0]
    import_files("demo", tmp_path / "cities.csv", "--fill-variables")
    assert stored_turns() == FILLED


def test_the_api_fills_variables_when_asked(admin):
    make_study(prompts=0)
    fields = {"files": file("cities.csv", TEMPLATE), "fill_variables": "true"}
    reply = Api(admin).client.post("/api/v1/studies/demo/imports", fields)
    assert reply.json()["files"][0]["variables"] == ["city"]
    assert stored_turns() == FILLED
