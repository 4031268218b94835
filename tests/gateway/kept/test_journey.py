import pytest
from playwright.sync_api import expect

from scenes.browser import join
from scenes.providers.fake import Behaviour, FakeProvider
from tests.browser.conftest import new_page  # noqa: F401
from tests.gateway.kept.chatting import PLANTED, picture, user, words

ADOPT = """
from accounts.models import Person
from plans.models import Adoption, Seating
from studies.models import Contestant
model = Contestant.objects.get(name="usual")
adoption = Adoption.objects.create(study=model.study, adopted_by=Person.objects.get(email="ada@example.org"), votes=0)
Seating.objects.create(adoption=adoption, model=model)
"""
KEEP = """
from accounts.models import Person
from gateway.kept.keeping import keep_request
from studies.models import Contestant
model = Contestant.objects.get(name="usual")
person = Person.objects.get(email="ada@example.org")
for message in {messages!r}:
    body = dict(messages=[message], stream=True)
    keep_request(person_id=person.pk, study_id=model.study_id, model_id=model.pk, body=body, headers=dict())
"""


@pytest.mark.browser
@pytest.mark.long_journey
def test_from_a_kept_request_to_a_vote_with_none_in_a_backup(palate, new_page, tmp_path):  # noqa: F811
    models = {name: Behaviour(f"Draft number {place}.") for place, name in enumerate(("usual", "second", "third"))}
    with FakeProvider(models) as provider:
        for name in models:
            palate.run("addmodel", name, "--study", "demo", "--url", provider.base_url, "--model", name, "--images")
        palate.env["PALATE_GATEWAY_URL"] = "http://gateway.invalid"
        link = palate.serve().json("adduser", "ada@example.org")["link"]
        palate.run("shell", "--command", ADOPT)
        page = join(new_page(), link)
        page.on("dialog", lambda dialog: dialog.accept())
        page.goto(f"{palate.url}/studies/demo/vote/")
        page.get_by_role("link", name="Daily work").click()
        page.get_by_role("button", name="Keep my requests").click()
        expect(page.get_by_text("No request is waiting")).to_be_visible()

        messages = [user(f"Explain the {PLANTED}"), user([words("Which colour is this?"), picture()])]
        palate.run("shell", "--command", KEEP.format(messages=messages))
        palate.run("backup", tmp_path / "backup")
        backup = (tmp_path / "backup").read_bytes()
        assert b"ada@example.org" in backup
        assert PLANTED.encode() not in backup
        assert b"\x89PNG" not in backup

        page.get_by_role("link", name="Vote", exact=True).click()
        page.get_by_role("listitem").filter(has_text="Which colour").get_by_role("button").click()
        expect(page.locator(".asked img")).to_be_visible()
        page.get_by_role("button", name="A is better").click()
        expect(page.locator(".outcome")).to_contain_text("You picked")
        assert sorted(request.body["model"] for request in provider.requests) == ["second", "third"]

        page.get_by_role("link", name="Daily work").click()
        expect(page.locator(".kept > li")).to_have_count(1)
        page.get_by_role("button", name="Stop keeping my requests").click()
        expect(page.get_by_text("None of your requests is kept now.")).to_be_visible()
    assert PLANTED not in palate.log
