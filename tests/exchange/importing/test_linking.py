import pytest

from accounts.models import AuditEvent
from scenes.making import make_person, signed_in
from tests.exchange.files import file
from tests.exchange.importing.test_pages import SETUP, press, send

PAGE = f"{SETUP}/imported-voters/"
NAMES = ("MEMBER@example.org", "colleague@example.org", "gone@example.org", "stranger@example.org", "member")


@pytest.fixture
def imported(admin, member, colleague, study):
    gone = make_person("gone")
    gone.is_active = False
    gone.save()
    browser = signed_in(admin)
    votes = "voter,model_a,model_b,winner\n" + "".join(f"{name},x,y,tie\n" for name in NAMES)
    return press(browser, send(browser, file("votes.csv", votes)), "confirm")


def test_voters_with_a_members_address_are_linked_at_once_and_only_once(imported, admin, member, colleague, study):
    assert "2 imported voters have a member’s address" in imported.text
    browser = signed_in(admin)
    offered = " ".join(str(voter.pk) for voter in browser.get(PAGE).context["matches"])
    study.refresh_from_db()
    before = study.revision
    assert "Linked 2 voters" in browser.post(PAGE, {"voters": offered}, follow=True).text
    assert "Link them all" not in browser.post(PAGE, {"voters": offered}, follow=True).text
    study.refresh_from_db()
    assert study.revision == before + 1
    assert {voter.person: voter.linked_votes for voter in study.voters.exclude(person=None)} == {
        member: 1,
        colleague: 1,
    }
    assert {event.person for event in AuditEvent.objects.filter(action="voter linked")} == {member, colleague}


def test_only_an_admin_links_and_only_those_who_were_offered(imported, admin, member, study):
    voter = study.voters.get(name=NAMES[0])
    assert signed_in(member).post(PAGE, {"voters": voter.pk}).status_code == 403
    signed_in(admin).post(PAGE, {"voters": f"{voter.pk} {study.voters.get(name='member').pk} x"})
    assert list(study.voters.exclude(linked_to=None)) == [voter]
