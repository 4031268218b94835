import json

import pytest
from playwright.sync_api import expect

from scenes.browser import join, next_pair, reload_until
from scenes.installation import installation_under_test
from scenes.needs import node_package

pytestmark = pytest.mark.browser

AUDIT = """async (options) => (await axe.run(options)).violations
    .filter((found) => ["serious", "critical"].includes(found.impact))
    .flatMap((found) => found.nodes.slice(0, 3).map((node) => `${found.id}: ${node.html.slice(0, 160)}`))"""
ANSWER = "## Steps\n\n1. Read **this** and [that](https://example.org).\n\n```python\nprint('hello')  # Greets.\n```\n"
STUDY_PAGES = ["vote/", "task/", "history/", "me/", "people/", "setup/", "team/", "team/decision/", "team/heat-map/"]
STUDY_PAGES += ["team/head-to-head/", "plan/", "me/?view=classic", "team/share/", "team/share/whole/"]
STUDY_PAGES += ["setup/prompts/", "setup/prompts/new/", "setup/duplicate/", "setup/topics/groups/", "vote/topics/"]


def simulated_votes():
    """Four voters prefer x to y to z, and two the reverse."""
    return [
        {"voter": f"Simulated colleague {voter}", "prompt": f"Question {number}", "topic": f"Topic {number % 2}"}
        | {"model_a": a, "model_b": b, "answer_a": ANSWER + a, "answer_b": ANSWER + b}
        | {"winner": "model_a" if (a < b) == (voter < 4) else "model_b"}
        for voter in range(6)
        for number in range(8)
        for a, b in ("xy", "zy", "xz")
    ]


@pytest.fixture(scope="module")
def axe():
    return (node_package("axe-core") / "axe.min.js").read_text()


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    with installation_under_test(tmp_path_factory.mktemp("site")) as palate:
        (palate.folder / "votes.json").write_text(json.dumps(simulated_votes()))
        palate.run("import", "votes.json", "--study", "demo")
        # Two live models make the page for own tasks appear. They are never called.
        models = "for name in 'xy': Contestant.objects.filter(name=name).update(endpoint=endpoint, model_id=name)"
        script = f"endpoint = Endpoint.objects.create(name='Unused', base_url='{palate.url}/v1')\n{models}"
        palate.run("shell", "--command", script)
        yield palate.serve()


def serious_violations(page, axe):
    """In light, and in dark, where only contrast can differ."""
    page.evaluate(axe)
    found = []
    for scheme, options in [("light", {}), ("dark", {"runOnly": ["color-contrast", "link-in-text-block"]})]:
        page.emulate_media(color_scheme=scheme)
        problems = page.evaluate(AUDIT, options | {"resultTypes": ["violations"]})
        found += [f"{page.url} ({scheme}) {problem}" for problem in problems]
    return found


def tab_to(page, target):
    for _ in range(60):
        page.keyboard.press("Tab")
        if target.evaluate("(element) => element === document.activeElement"):
            return
    raise AssertionError(f"The Tab key never reaches {target}.")


@pytest.mark.long_journey
def test_voting_works_by_keyboard_alone_and_no_main_page_has_a_serious_violation(axe, site, new_page):
    page = new_page()
    page.goto(f"{site.url}/accounts/login/")
    found = serious_violations(page, axe)
    join(page, site.first_admin_link(), email="admin@example.org")

    tab_to(page, page.get_by_role("link", name="Start voting"))
    page.keyboard.press("Enter")
    expect(page.locator(".standing")).to_contain_text("0 of 20")
    page.wait_for_load_state()  # The keys need their script.
    with next_pair(page):
        page.keyboard.press("a")
    tab_to(page, page.get_by_text("Say why"))
    page.keyboard.press("Enter")
    tab_to(page, page.get_by_label("Comment"))
    page.keyboard.type("A bit better")
    found += serious_violations(page, axe)
    tab_to(page, page.get_by_role("button", name="B is better"))
    with next_pair(page):
        page.keyboard.press("Enter")
    expect(page.locator(".standing")).to_contain_text("2 of 20")

    page.goto(f"{site.url}/studies/demo/team/heat-map/")
    reload_until(page, "admin@example.org")
    for path in ["", "people/", *(f"studies/demo/{path}" for path in STUDY_PAGES)]:
        assert page.goto(f"{site.url}/{path}").ok
        found += serious_violations(page, axe)
    page.goto(f"{site.url}/studies/demo/task/")
    notes = {"name": "notes.txt", "mimeType": "text/plain", "buffer": b"Minutes"}
    page.get_by_label("Attach files").set_input_files([notes, notes | {"name": "empty.txt", "buffer": b""}])
    expect(page.locator(".picked:is(.ready, .failed)")).to_have_count(2)
    found += serious_violations(page, axe)
    page.goto(f"{site.url}/studies/demo/team/head-to-head/")
    page.locator(".shaded td a").first.click()
    expect(page.get_by_role("heading", name="The votes")).to_be_visible()
    found += serious_violations(page, axe)
    assert not found, "\n".join(found)
