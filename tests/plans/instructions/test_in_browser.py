import json
import re

import pytest
from playwright.sync_api import expect

from scenes.browser import join, reload_until, vote_by_length
from scenes.providers.fake import Behaviour, FakeProvider
from tests.browser.conftest import new_page  # noqa: F401
from tests.plans.instructions.conftest import BRIEF, obedient


@pytest.mark.browser
@pytest.mark.long_journey
def test_a_member_who_always_picks_the_shorter_answer_is_offered_brevity_and_tests_it_blind(palate, new_page):  # noqa: F811
    prompts = (json.dumps({"prompt": f"Is {number} a good number?", "topic": "Numbers"}) for number in range(12))
    (palate.folder / "prompts.jsonl").write_text("\n".join(prompts))
    palate.run("import", "prompts.jsonl", "--study", "s")
    with FakeProvider({"Zebulon": Behaviour(obedient), "Quixotic": Behaviour("On the other hand. " * 20)}) as provider:
        for name in provider.models:
            palate.run("addmodel", name, "--study", "s", "--url", provider.base_url, "--model", name)
        palate.serve().run("generate", "--study", "s", "--yes")
        page = join(new_page(), palate.json("adduser", "member@example.org")["link"])
        page.goto(f"{palate.url}/studies/s/vote/")
        vote_by_length(page, shorter=True, times=10)
        page.goto(f"{palate.url}/studies/s/me/")
        reload_until(page, "after 10 votes")
        expect(page.locator(".updating")).to_have_count(0)  # Picks are counted by the slower job.
        expect(page.get_by_label("Instructions", exact=True)).to_have_value(re.compile("^Be brief"))

        page.get_by_role("link", name="Edit or test them").click()
        expect(page.get_by_text("You picked the shorter answer in 10 of the 10 votes")).to_be_visible()
        page.get_by_label("Instructions").fill("Be brief. Never apologise.")
        page.get_by_role("button", name="Test it").click()
        for number in (1, 2):
            expect(page.get_by_role("button", name="A is better")).to_be_visible()
            assert not re.search("Zebulon|your instructions|apologise", page.locator("#booth").inner_html())
            left = page.locator("#live .answer .prose").first.inner_text()
            page.get_by_role("button", name="A is better" if left.strip() == BRIEF else "B is better").click()
            expect(page.get_by_text("You picked Zebulon (with your instructions) over Zebulon")).to_be_visible()
            expect(page.locator("#trial-outcome")).to_contain_text(f"won {number}, tied 0 and lost 0")
            page.get_by_text("Next battle" if number == 1 else "Back to my instructions").click()

    page.get_by_role("link", name="My result").click()
    expect(page.locator("#offer")).to_contain_text("a win rate of 100% (likely")
    expect(page.locator("#offered-model")).to_have_value("Zebulon")
    expect(page.locator("#offered-text")).to_have_value("Be brief. Never apologise.")
    expect(page.get_by_text("after 10 votes")).to_be_visible()
