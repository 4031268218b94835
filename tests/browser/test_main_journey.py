import pytest
from playwright.sync_api import expect

from scenes.browser import PHONE, join, reload_until, vote_by_length
from scenes.workplace import TERSE_MODEL, write_answer_files

pytestmark = pytest.mark.browser

VOTES = 24


def invite(admin, palate, emails, role):
    admin.goto(f"{palate.url}/people/")
    admin.get_by_role("link", name="Invite people").click()
    admin.get_by_label("Email addresses").fill("\n".join(emails))
    admin.get_by_label("Role").select_option(role)
    admin.get_by_role("button", name="Make invitation links").click()
    return [admin.get_by_label(email).input_value() for email in emails]


def ranking_on(page):
    reload_until(page, f"{VOTES} votes")
    return page.locator("#ranking tbody .model").all_inner_texts()


def test_two_members_with_opposite_tastes_get_different_rankings_and_a_manager_sees_both(palate, new_page):
    palate.serve_options = []  # As `make run` serves it, with a worker for each queue.
    files = write_answer_files(palate.folder)
    admin = join(new_page(), palate.serve().first_admin_link(), email="admin@example.org")
    admin.get_by_role("link", name="Create your own").click()
    admin.get_by_label("What do you want to decide?").fill("Which model for everyday questions?")
    admin.get_by_role("button", name="Create study").click()
    admin.get_by_role("link", name="Upload files").click()
    admin.locator("input[type=file]").set_input_files(files)
    admin.get_by_role("button", name="Preview").click()
    expect(admin.get_by_text("This adds 24 prompts, 96 answers, 4 models")).to_be_visible()
    admin.get_by_role("button", name="Import", exact=True).click()
    expect(admin.get_by_text("Added 24 prompts, 96 answers, 4 models")).to_be_visible()
    admin.get_by_role("navigation", name="Study").get_by_role("link", name="Set up").click()
    admin.get_by_role("button", name="Open the study").click()
    expect(admin.get_by_role("link", name="Close the study")).to_be_visible()
    links = invite(admin, palate, ["short@example.org", "long@example.org"], "member")
    (manager_link,) = invite(admin, palate, ["manager@example.org"], "manager")

    rankings = {}
    for name, link in zip(["Likes it short", "Likes it long"], links, strict=True):
        member = join(new_page(), link, name=name)
        member.get_by_role("link", name="Start voting").click()
        vote_by_length(member, shorter="short" in name, times=VOTES)
        member.get_by_role("link", name="See your ranking").click()
        rankings[name] = ranking_on(member)

    assert rankings["Likes it short"][0] == TERSE_MODEL
    assert rankings["Likes it long"][-1] == TERSE_MODEL

    manager = join(new_page(), manager_link)
    manager.get_by_role("link", name="See the plan").click()
    manager.get_by_role("link", name="Team ranking").click()
    reload_until(manager, f"{2 * VOTES} votes")
    seen = {}
    for name in rankings:
        manager.get_by_role("navigation", name="Study").get_by_role("link", name="People").click()
        manager.get_by_role("link", name=name).first.click()
        seen[name] = ranking_on(manager)
    assert seen["Likes it short"][0] == TERSE_MODEL
    assert seen["Likes it long"][-1] == TERSE_MODEL

    manager.get_by_role("link", name="Elo and Bradley-Terry").click()
    expect(manager.get_by_role("heading", name="From their votes alone")).to_be_visible()

    # On a phone, an admin has every tab in sight, and the details of Results in a menu.
    admin.set_viewport_size(PHONE)
    admin.goto(manager.url)
    tabs = admin.get_by_role("navigation", name="Study").get_by_role("link")
    expect(tabs).to_have_text(["Vote", "My result", "Results", "People", "Set up"])
    for tab in tabs.all():
        expect(tab).to_be_in_viewport(ratio=1)
    tabs.get_by_text("Results").click()
    details = admin.get_by_role("navigation", name="Results")
    details.get_by_text("Details").click()
    expect(details.get_by_role("link", name="Head to head")).to_be_in_viewport(ratio=1)
    admin.keyboard.press("Escape")
    expect(details.get_by_role("link", name="Head to head")).to_be_hidden()

    # The API's reference comes from this server alone, and within its content security policy.
    complaints = []
    admin.on("console", lambda message: complaints.append(message.text))
    admin.goto(f"{palate.url}/api/v1/docs")
    admin.get_by_text("Import files").click()
    expect(admin.get_by_role("button", name="Try it out")).to_be_visible()
    assert not complaints
