"""Typing on the voting pages casts no vote, and nothing that is typed there is lost."""

import json
from urllib.parse import urljoin
from uuid import UUID

import pytest
from playwright.sync_api import expect

from scenes.browser import ballot_id, next_pair
from scenes.installation import installation_under_test
from scenes.providers.fake import Behaviour, FakeProvider

pytestmark = [pytest.mark.browser, pytest.mark.long_journey]

ANSWER = "Some words.\n\n```\n" + "wide " * 80 + "\n```"
TEXT = "better tone, but text is a bit stiff"  # Holds every letter that votes, skips or undoes.
MAKE_THEM_LIVE = """
endpoint = Endpoint.objects.create(name="Fake", base_url="{url}")
for name in "xy":
    Contestant.objects.filter(name=name).update(endpoint=endpoint, model_id=name)
"""
SIGN_IN_MEMBERS = """
from django.test import Client
from accounts.people import add_person
for number in range(10):
    client = Client()
    client.force_login(add_person(email=f"member{number}@example.org", role="member")[0])
    print(*(f"{name}={cookie.value}" for name, cookie in client.cookies.items()))
"""


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    models = {"x": Behaviour(), "y": Behaviour()}
    with installation_under_test(tmp_path_factory.mktemp("site")) as palate, FakeProvider(models) as provider:
        rows = [
            {"prompt": f"Question {n}", "model": model, "answer": f"Wording {wording}. {ANSWER}"}
            for n in range(12)
            for wording, model in enumerate(models)
        ]
        (palate.folder / "answers.json").write_text(json.dumps(rows))
        palate.run("import", "answers.json", "--study", "demo")
        palate.run("shell", "--command", MAKE_THEM_LIVE.format(url=provider.base_url))
        yield palate.serve()


@pytest.fixture(scope="module")
def sessions(site):
    """Of new members. One command for all is much quicker than an invitation each."""
    return site.run("shell", "--verbosity", 0, "--command", SIGN_IN_MEMBERS).stdout.split()


@pytest.fixture
def page(site, sessions, new_page):
    page = new_page(base_url=f"{site.url}/studies/demo/")
    name, _, value = sessions.pop().partition("=")
    page.context.add_cookies([{"name": name, "value": value, "url": site.url}])
    # Counted in the page, so that a check needs no wait for the network.
    page.add_init_script("""
        window.votes = 0;
        document.addEventListener("submit", ({ target }) => (votes += target.matches(".verdict")), true);
    """)
    page.add_init_script("performance.now = () => 0")  # No pause in the typing, however slow this machine is.
    page.goto("vote/")
    return page


def votes_sent(page):
    return page.evaluate("votes")


def comment(page):
    return page.get_by_label("Comment")


def button(page, name):
    return page.get_by_role("button", name=name)


def explain(page, text):
    page.get_by_text("Say why").click()
    page.get_by_label("Better tone").check()
    comment(page).fill(text)


def expect_explanation(page, text):
    expect(comment(page)).to_be_visible()
    expect(comment(page)).to_have_value(text)
    expect(page.get_by_label("Better tone")).to_be_checked()


def hold(page, key):
    for _ in range(4):
        page.keyboard.down(key)


def test_writing_a_comment_casts_no_vote_and_keys_alone_can_finish_it(page):
    keyboard = page.keyboard
    keyboard.press("w")
    keyboard.type(TEXT)
    expect(comment(page)).to_have_value(TEXT)

    keyboard.press("Shift+Tab")
    keyboard.press("Enter")
    expect(page.get_by_label("Did what was asked")).to_be_checked()
    keyboard.press("ArrowLeft")
    keyboard.type("about")
    page.locator(".asked").click()
    keyboard.type("s")
    expect(comment(page)).to_have_value(f"{TEXT}abouts")

    # Escape here only gives up the word that an input method is composing.
    devtools = page.context.new_cdp_session(page)
    devtools.send("Input.imeSetComposition", {"text": "か", "selectionStart": 1, "selectionEnd": 1})
    keyboard.press("Escape")
    expect(comment(page)).to_be_focused()
    devtools.send("Input.insertText", {"text": "可"})
    assert votes_sent(page) == 0

    keyboard.press("Escape")
    with next_pair(page):
        keyboard.press("b")
    page.goto("history/")
    expect(page.locator("tbody tr")).to_contain_text([f"Did what was asked Your comment: {TEXT}abouts可"])
    expect(page.locator("tbody tr")).to_contain_text(["B is better"])


def test_a_key_that_may_mean_something_else_casts_no_vote(page):
    keyboard = page.keyboard
    for key in ("Control+a", "Meta+b", "Alt+t", "Shift+X", "Escape", "Shift+ArrowRight"):
        keyboard.press(key)
    keyboard.press("ArrowLeft")  # Text is selected.
    page.locator(".answer pre").first.click()
    keyboard.press("ArrowRight")
    page.locator(".asked").click()
    button(page, "Both bad").focus()
    keyboard.press("ArrowRight")
    keyboard.type("no, a bit stiff\n")
    keyboard.press("Escape")
    composing = {"type": "keyDown", "key": "a", "code": "KeyA", "windowsVirtualKeyCode": 229}
    page.context.new_cdp_session(page).send("Input.dispatchKeyEvent", composing)
    assert votes_sent(page) == 0

    keyboard.press("Escape")
    for key in ("Enter", "t", "ArrowRight"):
        with next_pair(page):
            hold(page, key)
        hold(page, key)
        keyboard.up(key)
    assert votes_sent(page) == 3

    # The next pair arrives in the middle of a comment that was begun too late.
    on_its_way = []
    page.route("**/vote/", lambda route: on_its_way.append(route), times=1)
    with next_pair(page):
        keyboard.type("awbet")
        while not on_its_way:
            page.wait_for_timeout(10)
        on_its_way[0].continue_()
    keyboard.type("ter tone")
    assert votes_sent(page) == 4


def test_reasons_and_a_comment_outlive_a_reload_back_an_undo_and_a_lost_reply(page):
    explain(page, "On the first")
    page.reload()
    expect_explanation(page, "On the first")
    page.goto("history/")
    page.go_back()
    page.keyboard.type("x")
    expect_explanation(page, "On the firstx")
    with next_pair(page):
        button(page, "A is better").click()
    expect(comment(page)).to_have_value("")

    second = ballot_id(page)
    explain(page, "On the second")
    with next_pair(page):
        button(page, "Undo").click()
    expect_explanation(page, "On the firstx")
    with next_pair(page):
        page.keyboard.press("b")
    assert ballot_id(page) == second
    expect_explanation(page, "On the second")

    page.route("**/vote/", lambda route: (route.fetch(), route.abort()), times=1)
    button(page, "Both bad").click()
    expect(page.get_by_role("alert")).to_contain_text("is not saved yet")
    comment(page).fill("Reworded")
    with next_pair(page):
        button(page, "Try again").click()
    page.goto("history/")
    expect(page.locator(".explanation")).to_have_text(
        ["Better tone Your comment: Reworded", "Better tone Your comment: On the firstx"]
    )


def test_a_vote_that_cannot_be_taken_says_why_keeps_the_comment_and_offers_a_way_on(page):
    explain(page, TEXT)
    busy = {"status": 503, "content_type": "text/plain; charset=utf-8", "body": "The database is busy."}
    page.route("**/vote/", lambda route: route.fulfill(**busy), times=1)
    button(page, "A is better").click()
    expect(page.get_by_role("alert")).to_contain_text("is not saved yet. The database is busy.")

    removed = f"/ballots/{UUID(int=0)}/vote/"
    page.route("**/vote/", lambda route: route.continue_(url=urljoin(page.url, removed)), times=1)
    button(page, "Try again").click()
    expect(page.get_by_role("alert")).to_contain_text("This pair is no longer there")
    expect_explanation(page, TEXT)
    page.get_by_role("link", name="Go on").click()
    expect(page.get_by_role("alert")).to_have_count(0)


def test_typing_on_an_own_task_or_a_test_of_instructions_casts_no_vote_and_loses_nothing(page):
    page.goto("me/instructions/")
    instructions = page.get_by_label("Instructions")
    task = page.get_by_label("A task of your own")
    instructions.fill("Be brief.")
    task.fill("Sum this up")
    page.reload()
    expect(page.get_by_text("This wording is not saved yet.")).to_be_visible()
    button(page, "Save").click()
    expect(page.get_by_text("Your instructions are saved.")).to_be_visible()
    page.reload()
    expect(page.get_by_text("Your instructions are saved.")).to_have_count(0)
    expect(instructions).to_have_value("Be brief.")
    expect(task).to_have_value("Sum this up")
    button(page, "Test it").click()
    converse_and_vote(page)
    page.get_by_role("link", name="Back to my instructions").click()
    expect(task).to_have_value("")

    page.goto("task/")
    page.get_by_label("Your task").fill("Sum this up")
    page.keyboard.press("Control+Enter")
    converse_and_vote(page)


def test_a_long_comment_shows_its_length_before_the_vote_and_leaves_the_choice_in_sight_in_my_history(page):
    explain(page, "Too long.\n" * 201)
    page.reload()
    expect(page.get_by_text("2,009 of 2,000 characters. Shorten it")).to_be_visible()
    comment(page).fill("Just fits\n" * 200)
    expect(page.locator("#comment-length")).to_have_text("1,999 of 2,000 characters.")
    with next_pair(page):
        button(page, "Both bad").click()
    page.goto("history/")
    expect(page.get_by_role("cell", name="Both bad")).to_be_in_viewport(ratio=1)


def test_signing_out_leaves_no_draft_in_the_tab(site, page):
    explain(page, TEXT)
    page.goto("task/")
    page.get_by_label("Your task").fill(TEXT)
    page.get_by_role("link", name="Account").click()
    assert TEXT in page.evaluate("JSON.stringify(sessionStorage)")
    button(page, "Sign out").click()
    page.wait_for_url(f"{site.url}/accounts/login/")
    assert "draft" not in page.evaluate("JSON.stringify(sessionStorage)")


def converse_and_vote(page):
    keyboard = page.keyboard
    follow_up = page.get_by_label("Follow-up", exact=True)
    page.get_by_text("Say why").click()
    keyboard.type(TEXT)
    page.get_by_label("Better tone").press("Enter")
    follow_up.fill("Shorter")
    keyboard.press("Control+Enter")
    expect(page.locator(".asked")).to_have_count(2)
    expect_explanation(page, TEXT)

    follow_up.fill("Half a thought")
    keyboard.press("Shift+Tab")
    expect(button(page, "Skip")).to_be_focused()
    page.get_by_text("Say why").click()
    button(page, "Skip").focus()
    keyboard.type("a bit more\n")
    assert votes_sent(page) == 0

    keyboard.press("Shift+Tab")
    button(page, "Equally good").press("Enter")
    expect(page.locator(".your-vote")).to_contain_text(f"Equally good Better tone Your private note: {TEXT}")
    expect(page.get_by_label("You had not sent this follow-up")).to_have_value("Half a thought")
