import pytest
from playwright.sync_api import expect

from scenes.browser import join, vote_by_length
from scenes.providers.fake import Behaviour, FakeProvider
from tests.browser.conftest import new_page  # noqa: F401

TYPED = "Draft a reminder.\n---\nSummarise the Müller\nmerger.\n---\nFix this tpyo.\n---\nName a colour."


@pytest.mark.browser
@pytest.mark.long_journey
def test_an_admin_types_corrects_and_erases_prompts_and_the_rankings_stay(palate, new_page):  # noqa: F811
    def press(name):
        page.get_by_role("button", name=name, exact=True).click()

    def follow(name):
        page.get_by_role("link", name=name).first.click()

    def ranking():
        palate.settle()
        page.goto(f"{study}/team/")
        expect(page.locator("main")).to_contain_text("5 votes")
        return page.locator("main table").first.inner_text()

    page = join(new_page(), palate.serve().first_admin_link(), email="admin@example.org")
    study = f"{palate.url}/studies/typed"
    follow("Create your own")
    page.get_by_label("What do you want to decide?").fill("Typed")
    page.keyboard.press("Enter")
    follow("Type prompts")
    page.get_by_label("Prompts", exact=True).fill(TYPED)
    page.get_by_label("A line with only ---").check()
    press("Check them")
    press("Add 4 prompts")

    follow("Add a prompt")
    page.get_by_label("Prompt", exact=True).fill("Sum up these minutes.")
    page.get_by_label("Attach files").set_input_files({"name": "a.txt", "mimeType": "text/plain", "buffer": b"We met."})
    expect(page.get_by_text("We met.")).to_be_visible()
    page.get_by_text("Follow-ups").click()
    press("Add a follow-up")
    page.get_by_label("Follow-up 1").fill("Shorter, please.")
    page.reload()
    expect(page.get_by_label("Follow-up 1")).to_have_value("Shorter, please.")
    page.get_by_label("Topic").fill("Meetings")
    page.keyboard.press("Enter")
    expect(page.get_by_text("Added as prompt")).to_be_visible()
    expect(page.get_by_text("a.txt")).to_be_visible()
    assert "minutes" not in page.evaluate("JSON.stringify(sessionStorage)")

    with FakeProvider({"brief": Behaviour("Yes."), "wordy": Behaviour("Yes, and much more besides.")}) as provider:
        for model in provider.models:
            palate.run("addmodel", model, "--study", "typed", "--url", provider.base_url, "--model", model)
        page.reload()
        follow("Generate the answers")
        page.get_by_role("button", name="Generate").click()
        expect(page.get_by_text("Every live model has answered every prompt")).to_be_visible()
    page.goto(f"{study}/vote/")
    vote_by_length(page, shorter=True, times=5)
    before = ranking()

    page.goto(f"{study}/setup/prompts/")
    follow("Fix this tpyo.")
    follow("Edit")
    page.get_by_label("Prompt", exact=True).fill("Fix this typo.")
    page.reload()
    expect(page.get_by_text("Your unsaved changes are back")).to_be_visible()
    press("Save")
    expect(page.get_by_text("Saved as a new version")).to_be_visible()

    page.goto(f"{study}/setup/prompts/")
    page.get_by_label("Words or an id").fill("MÜLLER")
    press("Search")
    page.get_by_label("Select all that match (1)").check()
    press("Erase…")
    expect(page.get_by_text("1 vote stays")).to_be_visible()
    press("Erase for good")
    expect(page.get_by_role("heading", name="4 prompts")).to_be_visible()

    assert ranking() == before
    page.goto(f"{study}/history/")
    expect(page.get_by_text("An erased prompt")).to_be_visible()
    expect(page.get_by_text("Fix this tpyo.")).to_be_visible()
    expect(page.get_by_text("Müller")).to_have_count(0)
