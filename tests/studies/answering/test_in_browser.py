import pytest
from playwright.sync_api import expect

from scenes.browser import join
from scenes.providers.fake import Behaviour, FakeProvider
from tests.browser.conftest import new_page  # noqa: F401


@pytest.mark.browser
@pytest.mark.long_journey
def test_an_admin_connects_a_provider_picks_two_models_and_generates_their_answers(palate, new_page):  # noqa: F811
    def press(name):
        page.get_by_role("button", name=name).click()

    (palate.folder / "prompts.csv").write_text("prompt\nFirst?\nSecond?\n")
    palate.run("import", "prompts.csv", "--study", "s")
    page = join(new_page(), palate.serve().first_admin_link(), email="admin@example.org")
    models = {"steady": Behaviour(), "flaky": Behaviour(quirk="bad_request", times=1)}
    with FakeProvider(models, api_key="sk-planted") as provider:
        page.goto(f"{palate.url}/studies/s/setup/models/new/")
        page.get_by_label("Provider").select_option(label="vLLM")
        page.get_by_label("Base URL").fill(provider.base_url)
        page.get_by_label("API key").fill("sk-planted")
        press("Test connection")
        page.get_by_label("Choose a model").select_option("steady")
        press("Add model")  # The key is still in its field, though the server never sent it back.

        page.get_by_role("link", name="Add a live model").click()
        page.get_by_label("Provider").select_option(index=1)
        press("Test connection")
        page.get_by_label("Choose a model").select_option("flaky")
        press("Add model")

        page.get_by_role("link", name="Generate missing answers").click()
        press("Generate 4 answers")
        press("Retry failures")
        expect(page.get_by_text("Every live model has answered every prompt")).to_be_visible()
    assert (len(provider.requests_for("steady")), len(provider.requests_for("flaky"))) == (2, 3)
    assert "planted" not in palate.log
