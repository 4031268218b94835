import re

import pytest
from playwright.sync_api import expect

from scenes.browser import join

pytestmark = [pytest.mark.browser, pytest.mark.long_journey]


def press(page, name):
    with page.expect_navigation():
        page.get_by_role("button", name=name, exact=True).click()


def test_a_double_click_back_and_a_reload_do_nothing_twice(palate, new_page):
    page = join(new_page(), palate.serve().first_admin_link(), email="admin@example.org")

    page.goto(f"{palate.url}/people/invite/")
    page.get_by_label("Email addresses").fill("new@example.org")
    press(page, "Make invitation links")
    link = page.get_by_label("new@example.org").input_value()
    page.reload()
    expect(page.get_by_label("new@example.org")).to_have_value(link)

    page.goto(f"{palate.url}/new-study/")
    page.get_by_label("What do you want to decide?").fill("Support")
    page.get_by_label("new@example.org").check()
    expect(page.get_by_label("Everyone takes part")).not_to_be_checked()
    with page.expect_navigation():
        page.get_by_role("button", name="Create study").dblclick()
    page.go_back()
    expect(page.get_by_label("What do you want to decide?")).to_have_value("Support")
    press(page, "Create study")
    expect(page).to_have_url(f"{palate.url}/studies/support/setup/")
    expect(page.get_by_text("nothing was done a second time")).to_be_visible()

    page.get_by_role("link", name="Add a live model").click()
    page.get_by_label("Provider").select_option(label="vLLM")
    page.get_by_label("Base URL").fill("http://models.invalid/v1")  # Nothing calls it.
    page.get_by_label("Model id").fill("first")
    press(page, "Add model")
    page.get_by_role("link", name=re.compile("first|Edit")).first.click()
    page.get_by_label("Model id").fill("second")
    page.get_by_label("Keep the present version").check()
    press(page, "Save")
    page.go_back()
    expect(page.get_by_label("Model id")).to_have_value("second")
    press(page, "Save")
    expect(page.get_by_text("Saved first (v2).")).to_be_visible()
    expect(page.get_by_text("(v3)")).to_have_count(0)

    page.goto(f"{palate.url}/audit/")
    kind = page.get_by_label("Kind of event")
    kind.select_option("study created")
    press(page, "Show")
    expect(page.locator("tbody tr")).to_have_count(1)
    page.go_back()
    expect(kind).to_have_value("")

    join(new_page(), link)
