import json

import pytest
from playwright.sync_api import expect

from scenes.browser import PHONE, ballot_id, join, next_pair
from scenes.installation import installation_under_test
from scenes.providers.fake import Behaviour, FakeProvider
from tests.studies.markdown.reading import answer

pytestmark = [pytest.mark.browser, pytest.mark.long_journey]

SWITCH = "Show as plain text"
WRITTEN = "\n".join([answer("rtl-latin-first"), answer("rtl-code")])
ANSWERS = {"x": f"{WRITTEN}\n\n1", "y": f"{WRITTEN}\n\n2"}  # Identical ones are never dealt.
TYPED = "# config\nif a:\n    b = 2*3*4"
LEFT_EDGE = """(element, text) => {
  const walker = document.createTreeWalker(element, NodeFilter.SHOW_TEXT);
  while (!walker.nextNode().data.includes(text));
  const range = new Range();
  range.setStart(walker.currentNode, walker.currentNode.data.indexOf(text));
  range.setEnd(walker.currentNode, range.startOffset + text.length);
  return range.getBoundingClientRect().left;
}"""


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    with installation_under_test(tmp_path_factory.mktemp("site")) as palate:
        rows = [{"prompt": f"{TYPED}{n}", "model": model, "answer": ANSWERS[model]} for n in range(3) for model in "xy"]
        (palate.folder / "answers.json").write_text(json.dumps(rows))
        palate.run("import", "answers.json", "--study", "demo")
        yield palate.serve()


def open_ballot(site, new_page, email):
    page = join(new_page(), site.json("adduser", email)["link"])
    page.goto(f"{site.url}/studies/demo/vote/")
    return page


def is_left_of(view, first, second):
    return view.evaluate(LEFT_EDGE, first) < view.evaluate(LEFT_EDGE, second)


def test_the_switch_works_by_keyboard_casts_no_vote_and_both_views_run_the_right_way(site, new_page):
    page = open_ballot(site, new_page, "reader@example.org")
    page.set_viewport_size(PHONE)
    pane = page.locator(".answer.left")
    formatted, plain = pane.locator(".prose"), pane.locator(".plain-view")
    written = ANSWERS["x" if formatted.text_content().strip().endswith("1") else "y"]
    ballot = ballot_id(page)
    posts = []
    page.on("request", lambda request: request.method == "POST" and posts.append(request.url))
    assert page.locator(".asked .prose").inner_text().startswith(TYPED)
    expect(plain).to_be_hidden()
    assert is_left_of(formatted, "لغة", "Python")
    assert is_left_of(formatted, "--", "force")
    assert is_left_of(formatted.locator("pre"), "total", ":")

    page.get_by_role("tab", name="Answer A").focus()
    for key in ("Tab", "Space", "Enter", "ArrowLeft", "ArrowRight"):
        page.keyboard.press(key)

    expect(pane.get_by_label(SWITCH)).to_be_checked()
    expect(formatted).to_be_hidden()
    assert plain.text_content().strip() == written
    assert is_left_of(plain, "لغة", "Python")
    assert is_left_of(plain, "--", "force")
    assert is_left_of(plain, "total", "0:")
    assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"]
    assert (posts, ballot_id(page)) == ([], ballot)
    page.get_by_role("tab", name="Answer B").click()
    expect(page.locator(".answer.right .prose")).to_be_visible()
    with next_pair(page):
        page.keyboard.press("a")


def test_the_plain_view_grows_while_a_model_writes_and_never_shows_its_name(site, new_page):
    words = "**steady** words arrive here " * 15
    models = {name: Behaviour(f"I am {name}. {words}") for name in ("zebrafish", "quokka")}
    with FakeProvider(models) as provider:
        for name in models:
            site.run("addmodel", name, "--study", "demo", "--url", provider.base_url, "--model", name)
        page = open_ballot(site, new_page, "writer@example.org")
        page.goto(f"{site.url}/studies/demo/task/")
        page.get_by_label("Your task").fill(TYPED)
        page.get_by_role("button", name="Get two answers").click()
        ready = page.get_by_role("button", name="A is better")
        expect(ready).to_be_visible()
        assert page.locator(".asked .prose").inner_text() == TYPED

        for behaviour in models.values():
            behaviour.token_delay = 0.3  # Until they have been seen writing, however long that takes.
        page.get_by_label("Follow-up").fill("Again")
        page.get_by_label("Follow-up").press("Control+Enter")
        expect(page.locator(".writing")).to_be_visible()
        pane = page.locator("#live .answer.left")
        pane.get_by_label(SWITCH).check()
        expect(pane.locator(".plain-view")).to_contain_text("**steady**")
        assert not [name for name in models if name in page.content()]
        for behaviour in models.values():
            behaviour.token_delay = 0
        expect(ready).to_be_visible()

        expect(pane.locator(".plain-view")).to_be_visible()
        expect(pane.locator(".plain-view")).to_have_text(f"I am [hidden]. {words}")
        expect(pane.get_by_label(SWITCH)).to_be_focused()
