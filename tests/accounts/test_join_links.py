import re
from datetime import timedelta

import pytest
from allauth.account.models import EmailAddress
from allauth.core.exceptions import ImmediateHttpResponse
from allauth.socialaccount.models import SocialAccount, SocialLogin
from django.core.exceptions import ValidationError
from django.db.models import F
from django.test import Client

from accounts.groups import delete_group
from accounts.join_links import joining
from accounts.models import AuditEvent, Group, JoinLink, PendingJoin, Person
from accounts.single_sign_on import SingleSignOnAdapter
from scenes.making import Api, make_person, run_jobs, signed_in
from tests.forms.sending import everything_stored

LINKS = "/people/join-links/"
PASSWORD = "a long test passphrase"


@pytest.fixture
def group(db):
    return Group.objects.create(name="Support")


@pytest.fixture
def link(admin, group):
    page = signed_in(admin).post(LINKS, {"group": group.pk, "domain": "@Example.org", "places": 2}, follow=True)
    return re.search(r"/join/group/\w+/", page.text)[0]


@pytest.fixture
def outbox(settings, mailoutbox):
    settings.MAIL_ENABLED = True
    return mailoutbox


def join(link, email, client=None, **fields):
    return (client or Client()).post(link, {"email": email, "password": PASSWORD, **fields})


def link_in(message):
    return re.search(r"http\S+", message.body)[0]


def test_without_mail_a_newcomer_joins_as_a_member_and_the_admin_is_told_it_is_unverified(admin, group, link):
    client = Client()
    assert join(link, "New@Example.org", client, role="admin").url == "/"
    person = Person.objects.get(email="new@example.org")
    assert (person.role, person.group) == ("member", group)
    assert client.get("/account/").status_code == 200
    assert "Address not verified" in signed_in(admin).get("/people/").text
    assert "Addresses are not verified" in signed_in(admin).get(LINKS).text
    assert AuditEvent.objects.get(action="joined by link").person == person
    assert link.split("/")[-2] not in str(everything_stored())


@pytest.mark.parametrize("email", ["a@example.com", "a@sub.example.org", "a@notexample.org", "a@example.org.example"])
def test_another_domain_is_refused(link, email):
    assert "only for addresses at example.org" in join(link, email).text
    assert not Person.objects.filter(email=email).exists()


def test_a_link_is_full_until_its_limit_is_raised(admin, link):
    assert [join(link, f"{name}@example.org").status_code for name in "ab"] == [302, 302]
    assert "as many people as it may" in join(link, "c@example.org").text
    signed_in(admin).post(f"{LINKS}{JoinLink.objects.get().pk}/", {"places": 4})
    assert join(link, "c@example.com").status_code == 302
    assert "cannot reach that address" in join(link, "former-1@anonymised.invalid").text


def test_tries_are_limited_even_if_refused(link, monkeypatch):
    monkeypatch.setattr(joining, "TRIES_A_MINUTE", 1)
    monkeypatch.setattr(joining, "_this_minute", lambda: 0)
    join(link, "a@example.com")
    refused = join(link, "a@example.org")
    assert refused.status_code == 429
    assert "a@example.org" in refused.text


def test_an_existing_account_changes_group_only_when_its_owner_asks(group, link):
    invitee = make_person("invitee", "manager", group=Group.objects.create(name="Sales"))
    before = Person.objects.values().get(pk=invitee.pk)
    assert "has an account already" in join(link, "Invitee@example.org").text
    assert Person.objects.values().get(pk=invitee.pk) == before

    client = signed_in(invitee)
    assert "takes you out of Sales" in client.get(link).text
    assert not group.people.exists()
    client.post(link)
    client.post(link)
    assert (group.people.get().role, JoinLink.objects.get().joined) == ("manager", 1)


def test_with_mail_no_account_exists_until_the_address_is_confirmed(group, link, outbox):
    for _ in range(2):
        assert "Check your email" in join(link, "new@example.org").text
        run_jobs()
    (message,) = outbox
    assert Client().get(link_in(message)).status_code == 200  # As a mail scanner would.
    assert not group.people.exists()

    assert join(link_in(message), "other@example.org").url == "/"
    assert group.people.values_list("email", "is_unverified").get() == ("new@example.org", False)
    assert join(link_in(message), "new@example.org").status_code == 404


def test_someone_halfway_in_is_told_that_the_link_has_filled_up_or_ended(member, link, outbox):
    join(link, "new@example.org")
    run_jobs()
    confirmation = link_in(outbox[0])
    JoinLink.objects.update(joined=2)
    assert joining.FULL in Client().get(confirmation).text
    assert joining.FULL in signed_in(member).get(link).text

    JoinLink.objects.all().delete()
    page = join(confirmation, "new@example.org").text
    assert "has been revoked" in page
    assert "password is saved" not in page


def test_with_mail_the_page_does_not_say_who_has_an_account(admin, member, group, link, outbox):
    for person in (admin, member):
        assert "Check your email" in join(link, person.email).text
    run_jobs()
    assert [message.subject for message in outbox] == [
        "You already have an account on Palate",
        "You are invited to Palate",
    ]
    assert link_in(outbox[0]).endswith(f"?next={link}")
    assert not group.people.exists()


def test_mail_to_strangers_is_limited_and_their_addresses_are_forgotten(link, outbox):
    for _ in range(4):
        page = join(link, "a@example.org").text
        run_jobs()
        PendingJoin.objects.update(asked_at=F("asked_at") - timedelta(hours=1))
    assert "Several emails have gone" in page
    assert len(outbox) == 3
    assert ["Too many addresses" in join(link, f"{name}@example.org").text for name in "bcde"] == [0, 0, 0, 1]

    PendingJoin.objects.update(asked_at=F("asked_at") - timedelta(days=2))
    assert Client().get(link_in(outbox[0])).status_code == 404
    run_jobs()
    assert not PendingJoin.objects.exists()


@pytest.mark.parametrize("end", ["revoke", "delete the group"])
def test_an_ended_link_lets_in_nobody_not_even_halfway(admin, group, link, outbox, end):
    join(link, "new@example.org")
    run_jobs()
    row = JoinLink.objects.get()
    if end == "revoke":
        signed_in(admin).post(f"{LINKS}{row.pk}/revoke/")
    else:
        delete_group(group, by=admin)
    assert join(link, "other@example.org").status_code == 404
    assert join(link_in(outbox[0]), "new@example.org").status_code == 404
    with pytest.raises(ValidationError, match="just been revoked"):
        joining.add_newcomer(row, email="late@example.org", is_verified=True)


def test_a_bad_link_is_refused_with_its_cause(admin, group, link):
    client = signed_in(admin)
    assert "a link for this choice already" in client.post(LINKS, {"group": group.pk, "places": 5}).text
    assert "Give one domain" in client.post(LINKS, {"domain": "a.org, b.org", "places": 5}).text
    assert "5000" in client.post(LINKS, {"places": 5001}).context["form"].errors["places"][0]
    assert JoinLink.objects.count() == 1


def test_a_link_outlasts_a_change_of_the_secret_key(admin, link, settings):
    settings.SECRET_KEY = "another"
    assert "cannot be shown" in signed_in(admin).get(LINKS).text
    assert join(link, "new@example.org").url == "/"


@pytest.fixture
def return_from_provider(settings, rf):
    """tests/browser/test_single_sign_on.py does this with a real provider."""

    def finish(email, destination="/"):
        settings.OIDC_URL = "http://127.0.0.1"
        login = SocialLogin(account=SocialAccount(provider="sso", uid=email))
        login.email_addresses = [EmailAddress(email=email, verified=True)]
        login.state = {"next": destination}
        login.connect = lambda request, person: None
        SingleSignOnAdapter().pre_social_login(rf.get("/"), login)

    return finish


def test_single_sign_on_lets_in_a_newcomer_who_set_out_from_a_link(member, group, link, return_from_provider):
    for email, destination in [("a@example.org", "/"), ("a@example.com", link), ("a@example.org", "/join/group/x/")]:
        with pytest.raises(ImmediateHttpResponse):
            return_from_provider(email, destination)
    return_from_provider("new@example.org", link)
    return_from_provider(member.email, link)
    assert group.people.get().email == "new@example.org"
    assert join(link, "typed@example.org").status_code == 200
    assert not Person.objects.filter(email="typed@example.org").exists()


def test_proving_an_address_shuts_out_whoever_typed_it_before(link, return_from_provider):
    browser = Client()
    join(link, "new@example.org", browser)
    script = Api(Person.objects.get(email="new@example.org"))
    return_from_provider("new@example.org")
    assert browser.get("/account/").status_code == 302
    assert script.get("/studies").status_code == 401
    assert not Person.objects.get(email="new@example.org").check_password(PASSWORD)
