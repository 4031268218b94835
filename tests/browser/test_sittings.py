import json

import pytest
from playwright.sync_api import expect

from scenes.browser import DESKTOP, PHONE, SETTLED, ballot_id, go_on, join, next_pair, vote_by_length
from scenes.installation import installation_under_test
from scenes.needs import node_package
from tests.browser.test_accessibility import serious_violations

pytestmark = [pytest.mark.browser, pytest.mark.long_journey]

PARAGRAPH = "Some words that take a while to read, and go on for more than a line. " * 3 + "\n\n"


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    with installation_under_test(tmp_path_factory.mktemp("site")) as palate:
        rows = [
            {"prompt": f"Question {number}", "model": model, "answer": PARAGRAPH * length}
            for number in range(9)
            for model, length in {"x": 12, "y": 16, "z": 20}.items()
        ]
        (palate.folder / "answers.json").write_text(json.dumps(rows))
        palate.run("import", "answers.json", "--study", "demo")
        palate.run("shell", "--command", "Study.objects.update(target_votes=7)")
        yield palate.serve()


@pytest.fixture
def start(site, new_page, request):
    def open_first_pair(**options):
        page = join(new_page(**options), site.json("adduser", f"{request.node.name[:50]}@example.org")["link"])
        page.goto(f"{site.url}/studies/demo/vote/")
        return page

    return open_first_pair


def choice(page, name):
    return page.get_by_role("button", name=name, exact=True)


def test_a_laptop_gives_the_answers_the_window_and_goes_through_a_pause_to_the_result(start):
    page = start()
    vote_by_length(page, shorter=True, times=1)
    room = page.locator(".verdict").bounding_box()["y"] - page.locator(".answers").bounding_box()["y"]
    assert room > 0.7 * DESKTOP["height"]
    expect(page.get_by_role("tab")).to_have_count(0)

    vote_by_length(page, shorter=True, times=4)
    page.reload()
    expect(page.get_by_role("link", name="Vote on 2 more")).to_be_visible()
    page.keyboard.press("u")
    expect(page.locator(".standing")).to_contain_text("Pair 5 of 5")
    page.wait_for_function(SETTLED)
    vote_by_length(page, shorter=True, times=3)

    expect(page.locator("#result .lead")).to_contain_text("7 votes")
    assert not serious_violations(page, (node_package("axe-core") / "axe.min.js").read_text())
    go_on(page)
    expect(page.locator(".standing")).to_contain_text("Pair 1 of 5")
    expect(page.locator("#booth")).to_be_focused()


def test_going_on_after_being_signed_out_leads_to_signing_in(start):
    page = start()
    vote_by_length(page, shorter=True, times=5)
    page.context.clear_cookies()
    page.get_by_role("link", name="Vote on 2 more").click()
    expect(page.get_by_role("button", name="Sign in")).to_be_visible()


def test_a_phone_takes_no_vote_before_both_answers_have_been_seen(start):
    page = start(viewport=PHONE)
    posts = []
    page.on("request", lambda request: request.method == "POST" and posts.append(request.url))
    expect(page.locator(".answer.right")).to_be_hidden()
    expect(page.get_by_text("Look at B before you vote.")).to_be_visible()
    assert not serious_violations(page, (node_package("axe-core") / "axe.min.js").read_text())
    page.keyboard.press("a")
    choice(page, "B is better").click(force=True)
    expect(choice(page, "Show B")).to_be_focused()

    page.get_by_role("tab", name="Answer A").press("ArrowRight")
    expect(page.get_by_role("tab", name="Answer B", selected=True)).to_be_focused()
    expect(page.get_by_role("tabpanel", name="Answer B").locator(".answer.right")).to_be_visible()
    expect(page.locator(".answer.left")).to_be_hidden()
    assert not posts
    with next_pair(page):
        choice(page, "A is better").click()

    expect(choice(page, "A is better")).to_be_disabled()
    with next_pair(page):
        choice(page, "Skip").click()
    page.locator(".answer.left p").last.scroll_into_view_if_needed()
    choice(page, "Show B").click()
    expect(page.locator(".answer.right p").first).to_be_in_viewport()
    expect(choice(page, "A is better")).to_be_enabled()


def test_without_scripts_a_phone_shows_both_answers_and_pauses(start):
    page = start(viewport=PHONE, java_script_enabled=False)
    expect(page.locator(".answer.right")).to_be_visible()
    expect(page.get_by_role("tab")).to_have_count(0)
    for number in range(7):
        if number == 5:
            assert not ballot_id(page)
            page.get_by_role("link", name="Vote on 2 more").click()
        with page.expect_navigation():
            choice(page, "Equally good").click()
    page.locator("#result").get_by_role("link", name="My result").click()
    expect(page.get_by_role("heading", name="My result")).to_be_visible()
