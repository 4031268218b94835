import json

import pytest
from playwright.sync_api import expect

from scenes.browser import PHONE, ballot_id, join, next_pair
from scenes.installation import installation_under_test

pytestmark = [pytest.mark.browser, pytest.mark.long_journey]

ANSWER = """\
<script>document.title = "hacked"</script> ![pixel](http://127.0.0.1:9/pixel.png)

| a | b |
|---|---|
| $x^2$ | $5 and $10 |

```python
def a_function_with_a_name_that_is_much_too_long_to_fit_on_the_screen_of_any_phone(): pass
```
"""


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    with installation_under_test(tmp_path_factory.mktemp("site")) as palate:
        rows = [
            {"prompt": f"Question {n}", "model": model, "answer": f"{ANSWER}\nWording {wording}."}
            for n in range(9)
            for wording, model in enumerate("xyz")
        ]
        (palate.folder / "answers.json").write_text(json.dumps(rows))
        palate.run("import", "answers.json", "--study", "demo")
        yield palate.serve()


@pytest.fixture
def page(site, new_page, request):
    page = join(new_page(), site.json("adduser", f"{request.node.name[:50]}@example.org")["link"])
    page.get_by_role("link", name="Start voting").click()
    expect(page.locator(".standing")).to_contain_text("0 of 20")
    return page


def test_a_vote_counts_once_whatever_the_voter_or_the_network_does(page):
    standing = page.locator(".standing")
    first = ballot_id(page)
    page.reload()
    assert ballot_id(page) == first
    page.evaluate("window.neverReloaded = true")

    with next_pair(page):
        page.get_by_role("button", name="A is better").dblclick(delay=150)
    expect(standing).to_contain_text("1 of 20")

    other_tab = page.context.new_page()
    other_tab.goto(page.url)
    with next_pair(page):
        page.keyboard.press("t")
    other_tab.keyboard.press("x")
    expect(other_tab.get_by_text("your first choice stands")).to_be_visible()
    expect(other_tab.locator(".standing")).to_contain_text("2 of 20")

    # The vote arrives, but the reply is lost.
    page.route("**/vote/", lambda route: (route.fetch(), route.abort()), times=1)
    page.keyboard.press("w")
    page.get_by_label("Comment").fill("A bit blunt")
    page.get_by_role("button", name="B is better").click()
    expect(page.get_by_role("alert")).to_contain_text("“B is better”, is not saved yet")
    expect(page.get_by_label("Comment")).to_have_value("A bit blunt")
    with next_pair(page):
        page.get_by_role("button", name="Try again").click()
    expect(standing).to_contain_text("3 of 20")

    with next_pair(page):
        page.keyboard.press("u")
    expect(standing).to_contain_text("2 of 20")
    assert page.evaluate("window.neverReloaded")


def test_answers_render_safely_and_fit_a_phone(page):
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    page.set_viewport_size(PHONE)
    page.reload()
    answer = page.locator(".answer.left")

    expect(answer).to_contain_text("<script>")
    expect(answer).to_contain_text("$5 and $10")
    assert [answer.locator(part).count() for part in ("table", "math", "pre", "img")] == [1, 1, 1, 0]
    assert not [url for url in requests if "pixel" in url]
    assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"]
