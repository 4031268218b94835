import pytest
from playwright.sync_api import expect

from scenes.browser import PHONE, join, reload_until
from scenes.providers.fake import Behaviour, FakeProvider

pytestmark = pytest.mark.browser

WORDS = "steady words arrive here " * 40


def add_models(palate, urls, *options):
    for name, url in urls.items():
        palate.run("addmodel", name, "--study", "demo", "--url", url, "--model", name, *options)


def open_the_box(palate, new_page):
    link = palate.serve().json("adduser", "member@example.org")["link"]
    page = join(new_page(), link)
    page.goto(f"{palate.url}/studies/demo/vote/")
    page.get_by_role("link", name="Try my own task").click()
    return page


def send(box, text):
    box.fill(text)
    box.press("Control+Enter")


@pytest.mark.long_journey
def test_the_box_loses_nothing_and_live_answers_disturb_nothing(palate, new_page):
    models = {"quick": Behaviour(WORDS), "slow": Behaviour(WORDS)}
    with FakeProvider(models) as provider:
        add_models(palate, dict.fromkeys(models, provider.base_url))
        page = open_the_box(palate, new_page)
        task, follow_up = page.get_by_label("Your task"), page.get_by_label("Follow-up")
        panes, ready = page.locator("#live .prose"), page.get_by_role("button", name="A is better")

        task.fill("Sum this up")
        page.reload()
        expect(task).to_have_value("Sum this up")
        file = {"name": "notes.txt", "mimeType": "text/plain", "buffer": "Café notes".encode("utf-16")}
        page.locator("input[type=file]").set_input_files(file)
        expect(page.locator(".picked.ready")).to_contain_text("Café notes")
        page.reload()
        expect(page.locator(".picked.ready")).to_contain_text("Café notes")
        # The task arrives, but the reply is lost.
        page.route("**/task/", lambda route: (route.fetch(), route.abort()), times=1)
        task.press("Control+Enter")
        expect(page.get_by_role("alert")).to_contain_text("could not be reached")
        page.get_by_role("button", name="Get two answers").dblclick()
        expect(page.locator(".asked")).to_contain_text("Sum this up")
        expect(ready).to_be_visible()
        assert len(provider.requests) == 2

        models["quick"].token_delay = 0.004
        models["slow"].token_delay = 0.3  # Until it has been seen writing, however long that takes.
        send(follow_up, "Shorter")
        expect(page.locator(".asked")).to_have_count(2)
        expect(follow_up).to_have_value("")
        page.keyboard.type("Half a thou")
        page.get_by_role("button", name="Stop").click()
        page.get_by_role("button", name="Try again").click()
        expect(page.locator(".writing")).to_be_visible()
        page.reload()
        expect(panes.first).to_contain_text("steady words")
        panes.first.locator("p").dblclick(position={"x": 10, "y": 10})
        lengths = set()
        while page.locator(".writing").count():
            lengths.add(tuple(panes.evaluate_all("panes => panes.map(pane => pane.textContent.length)")))
            if len(lengths) > 2:
                models["slow"].token_delay = 0.004
            page.wait_for_timeout(100)
        assert len(lengths) > 2
        assert all(left == right for left, right in lengths)
        assert page.evaluate("getSelection().toString()").strip() == "steady"
        expect(follow_up).to_have_value("Half a thou")

        polls = []
        page.on("request", lambda request: polls.append(request.url))
        page.set_viewport_size(PHONE)
        page.wait_for_timeout(1200)
        assert not polls
        assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"]

        models["slow"].token_delay = 0
        file["buffer"] = "Viele Grüße aus München".encode("cp1252")
        page.locator("input[type=file]").set_input_files(file)
        expect(page.locator(".picked").get_by_text("notes.txt is not Unicode")).to_be_in_viewport(ratio=1)
        send(follow_up, "And this")
        expect(page.locator(".asked")).to_have_count(3)
        expect(ready).to_be_disabled()  # On a phone, until B's new answer has been seen too.
        page.get_by_role("button", name="Show B").click()
        ready.click()
        expect(page.locator(".outcome")).to_contain_text("You picked")


@pytest.mark.real_model
def test_a_member_holds_two_turns_with_real_models_votes_and_sees_their_ranking_move(
    palate, new_page, smollm_135m, smollm_360m
):
    urls = {target.model: target.base_url for target in (smollm_135m, smollm_360m)}
    add_models(palate, urls, "--max-tokens", 40, "--temperature", 0)
    page = open_the_box(palate, new_page)
    ranking = page.context.new_page()
    ranking.goto(f"{palate.url}/studies/demo/me/")
    expect(ranking.locator("#ranking tbody .model")).to_have_count(0)
    vote = page.get_by_role("button", name="B is better")

    send(page.get_by_label("Your task"), "Write one sentence that thanks a colleague.")
    expect(vote).to_be_visible(timeout=180_000)
    send(page.get_by_label("Follow-up"), "Now make it more formal.")
    expect(page.locator(".asked")).to_have_count(2)
    expect(vote).to_be_visible(timeout=180_000)
    answers = page.locator(".answer .prose").all_inner_texts()
    assert [len(answer.split()) > 2 for answer in answers] == [True] * 4
    assert "smollm" not in page.content().lower()

    vote.click()
    winner = page.locator(".answer.right .model").last.inner_text()
    assert winner in urls
    reload_until(ranking, "1 vote")
    assert ranking.locator("#ranking tbody .model").first.inner_text() == winner
