import pytest

from plans.instructions.models import Instructions
from scenes.making import signed_in

PAGE = "/studies/demo/me/instructions/"


@pytest.fixture
def browser(voted, member):
    browser = signed_in(member)
    browser.post(PAGE, {"action": "save", "text": "My own words."})
    return browser


def saved():
    return Instructions.objects.values_list("text", flat=True).first()


def test_the_suggestion_replaces_saved_instructions_only_after_a_question_and_no_button_empties_the_task(browser):
    assert 'value="reset"' not in browser.get(PAGE).text
    for action, shown, stored in [
        ("ask_reset", "Edited words.", "My own words."),
        ("keep", "Edited words.", "My own words."),
        ("save", "Edited words.", "Edited words."),
        ("reset", "Be brief", None),
    ]:
        page = browser.post(PAGE, {"action": action, "text": "Edited words.", "task": "A typed task"}, follow=True).text
        assert ">A typed task</textarea>" in page
        assert f">{shown}" in page.partition('id="text"')[2].partition("</textarea>")[0]
        assert ("Replace your instructions?" in page) == (action == "ask_reset")
        assert saved() == stored


def test_a_test_with_an_empty_box_leaves_the_saved_instructions(browser):
    assert "Write some instructions first" in browser.post(PAGE, {"action": "test", "text": " "}).text
    assert saved() == "My own words."


def test_an_old_page_does_not_replace_instructions_that_it_never_showed(browser):
    old = {"text": "From the old tab.", "based_on": browser.get(PAGE).context["based_on"]}
    for _ in range(2):
        assert browser.post(PAGE, old | {"action": "save", "text": "From a newer tab."}).status_code == 302

    for action in ("test", "reset", "save"):
        page = browser.post(PAGE, old | {"action": action})
        assert [words in page.text for words in ("From a newer tab.", ">From the old tab.</textarea>")] == [True] * 2
        assert saved() == "From a newer tab."

    browser.post(PAGE, old | {"action": "save", "based_on": page.context["based_on"]})
    assert saved() == "From the old tab."
