import io

import pytest
from playwright.sync_api import expect
from pypdf import PdfReader

from scenes.browser import join, reload_until, vote_by_length
from scenes.providers.fake import Behaviour, FakeProvider
from scenes.workplace import TERSE_MODEL, write_answer_files

pytestmark = [pytest.mark.browser, pytest.mark.long_journey]

EMAILS = [f"colleague{number}@example.org" for number in range(4)]
VOTES = 10
NEW_MODEL = "Brevissima"


def press(page, label):
    page.get_by_role("button", name=label, exact=True).click()


def follow(page, label):
    page.get_by_role("link", name=label).first.click()


def open_tab(page, label):
    page.get_by_role("navigation", name="Study").get_by_role("link", name=label).click()


def set_up_study(admin, files):
    """Returns a join link."""
    follow(admin, "Create your own")
    admin.get_by_label("What do you want to decide?").fill("Which model for everyday questions?")
    press(admin, "Create study")
    follow(admin, "Upload files")
    admin.locator("input[type=file]").set_input_files(files)
    press(admin, "Preview")
    press(admin, "Import")
    expect(admin.get_by_text("Added 24 prompts")).to_be_visible()

    open_tab(admin, "Set up")
    follow(admin, "Set prices and budget")
    for seat_price in admin.get_by_label("A seat for a month").all():
        seat_price.fill("20")
    admin.get_by_label("What that costs in a month").fill("150")
    admin.get_by_label("Currency of the plan").fill("EUR")
    admin.get_by_label("One US dollar in that currency").fill("0.9")
    press(admin, "Save")
    press(admin, "Open the study")

    follow(admin, "Make a join link")
    admin.get_by_label("Only for addresses at").fill("example.org")
    press(admin, "Make the link")
    return admin.get_by_label("Join link:").input_value()


def challenge(admin, provider):
    follow(admin, "Challenge with a new model")
    follow(admin, "Add a live model")
    admin.get_by_label("Provider").select_option(label="vLLM")
    admin.get_by_label("Base URL").fill(provider.base_url)
    admin.get_by_label("Model id").fill(NEW_MODEL)
    press(admin, "Add model")
    press(admin, "Start the round")
    expect(admin.get_by_text(f"People are voting on {NEW_MODEL}")).to_be_visible()


def test_an_admin_goes_from_an_empty_installation_to_an_adopted_plan_and_through_a_challenge(palate, new_page):
    files = write_answer_files(palate.folder)
    admin = join(new_page(), palate.serve().first_admin_link(), email="admin@example.org")
    link = set_up_study(admin, files)
    members = [join(new_page(), link, email=email) for email in EMAILS]
    for member in members:
        follow(member, "Start voting")
        vote_by_length(member, shorter=True, times=VOTES)

    follow(admin, "Studies")
    follow(admin, "Start voting")
    open_tab(admin, "Results")
    reload_until(admin, f"{len(members) * VOTES} votes")
    expect(admin.locator(".updating")).to_have_count(0)
    advice = f"Give everyone {TERSE_MODEL}. It costs €90 a month, which is €60 less than today."
    expect(admin.get_by_text(advice)).to_be_visible()
    press(admin, "Adopt this plan")
    with admin.expect_download() as download:
        follow(admin, "Seat list as CSV")
    assert download.value.path().read_text().count(TERSE_MODEL) == 5
    open_tab(members[0], "My result")
    expect(members[0].locator("#my-model")).to_contain_text(f"Your model is {TERSE_MODEL}")

    (sheet,) = PdfReader(io.BytesIO(admin.pdf(prefer_css_page_size=True))).pages
    assert [round(side / 72 * 25.4) for side in sheet.mediabox[2:]] == [210, 297]
    assert TERSE_MODEL in sheet.extract_text()
    assert "@" not in sheet.extract_text()

    with FakeProvider({NEW_MODEL: Behaviour("Done.")}) as provider:
        challenge(admin, provider)
    for member in members:
        member.goto(palate.url)
        follow(member, "Vote on the new model")
        vote_by_length(member, shorter=True, times=5)
        expect(member.get_by_text("That is all for the new model.")).to_be_visible()
    press(admin, "End the round now")
    expect(admin.locator(".verdicts .tag")).to_have_text(["Switch"])

    follow(admin, "See the plan")
    expect(admin.get_by_text(f"The votes now clearly favour {NEW_MODEL} over {TERSE_MODEL}")).to_be_visible()
    expect(admin.locator(".updating")).to_have_count(0)
    press(admin, "Adopt this plan")
    open_tab(members[0], "My result")
    expect(members[0].locator("#my-model")).to_contain_text(f"Your model is {NEW_MODEL}")
