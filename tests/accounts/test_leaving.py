"""Anonymising oneself."""

from accounts.models import AuditEvent
from scenes.making import MODELS, Api, signed_in
from tests.rankings.scenes import add_votes

ADDRESS = "/account/anonymise/"


def test_a_member_anonymises_themselves_after_confirming_and_their_votes_stay(study, member, admin):
    add_votes(study, member, MODELS, comment="My own words")
    script = Api(member)
    browser = signed_in(member)
    elsewhere = signed_in(member)
    assert ADDRESS in browser.get("/account/").text
    assert "erased for good" in browser.get(ADDRESS).text
    assert script.get("/studies").status_code == 200

    assert "Your account is anonymised" in browser.post(ADDRESS, follow=True).text

    assert [client.get("/account/").status_code for client in (browser, elsewhere)] == [302, 302]
    assert script.get("/studies").status_code == 401
    votes = Api(admin).get("/studies/demo/exports/votes").getvalue().decode()
    assert votes.count(f"former-{member.pk}@") == 12
    assert ("member@example.org" in votes, "My own words" in votes) == (False, False)
    assert AuditEvent.objects.get(action="person anonymised").actor == member


def test_the_last_admin_cannot(admin):
    reply = signed_in(admin).post(ADDRESS, follow=True)
    assert "Make someone else an admin first" in reply.text
    admin.refresh_from_db()
    assert (admin.is_active, admin.email) == (True, "admin@example.org")
