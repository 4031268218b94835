import re
from datetime import timedelta

import pytest
from allauth.account.models import EmailAddress
from allauth.core.exceptions import ImmediateHttpResponse
from allauth.socialaccount.models import SocialAccount, SocialLogin
from django.test import Client
from django.utils import timezone

from accounts.links import first_admin_link, issue_link
from accounts.models import OneTimeLink, Person
from accounts.people import set_active
from accounts.single_sign_on import SingleSignOnAdapter
from scenes.making import Api, make_person, run_jobs, signed_in

pytestmark = pytest.mark.django_db

PASSWORD = "a long test passphrase"


def follow(link, **form):
    client = Client(SERVER_NAME="127.0.0.1")
    return client.post(link, {"password": PASSWORD, **form})


def sign_in(email, password):
    return Client().post("/accounts/login/", {"login": email, "password": password})


def test_the_first_link_creates_the_admin_once():
    link = first_admin_link()
    assert follow(link, email="Boss@Example.org").url == "/"
    assert follow(link, email="other@example.org").status_code == 404
    assert list(Person.objects.values_list("email", "role")) == [("boss@example.org", "admin")]
    assert first_admin_link() is None


def test_the_first_link_dies_once_there_is_an_admin():
    link = first_admin_link()
    make_person("admin", "admin")
    assert follow(link, email="other@example.org").status_code == 404


def test_an_invitation_sets_a_password_but_not_the_address(member):
    assert sign_in(member.email, PASSWORD).status_code == 200
    follow(issue_link(member), email="someone-else@example.org")
    assert sign_in("MEMBER@example.org", PASSWORD).url == "/"


def test_a_weak_password_is_refused_and_the_link_survives(member):
    link = issue_link(member)
    assert "too short" in follow(link, password="short").text
    assert follow(link).status_code == 302


def test_a_link_stops_working_when_it_is_replaced_or_expires(member):
    old, new = issue_link(member), issue_link(member)
    assert follow(old).status_code == 404
    OneTimeLink.objects.update(expires_at=timezone.now() - timedelta(seconds=1))
    assert follow(new).status_code == 404


def test_a_reset_signs_out_other_sessions(member):
    elsewhere = signed_in(member)
    follow(issue_link(member))
    assert elsewhere.get("/").status_code == 302


def test_guessing_passwords_is_cut_off(member):
    follow(issue_link(member))
    for _ in range(5):
        assert "do not match" in sign_in(member.email, "a wrong guess").text
    assert "Too many failed attempts" in sign_in(member.email, PASSWORD).text


def test_without_mail_the_reset_page_says_whom_to_ask(client):
    assert "Ask an admin" in client.get("/accounts/password/reset/").text


def test_with_mail_a_person_resets_their_own_password(client, member, settings, mailoutbox):
    settings.MAIL_ENABLED = True
    client.post("/accounts/password/reset/", {"email": member.email})
    run_jobs()
    form_url = client.get(re.search(r"http://\S+", mailoutbox[0].body)[0]).url
    client.post(form_url, {"password1": PASSWORD, "password2": PASSWORD})
    assert sign_in(member.email, PASSWORD).url == "/"


def test_nobody_can_sign_up_uninvited(client):
    page = client.post("/accounts/signup/", {"email": "stranger@example.org", "password1": PASSWORD})
    assert "by invitation" in page.text
    assert not Person.objects.exists()


def test_deactivation_ends_sessions_tokens_and_links_for_good(member, study):
    client, api, link = signed_in(member), Api(member), issue_link(member)
    idle = signed_in(member)
    set_active(member, False, by=None)
    assert client.get("/").status_code == 302
    set_active(member, True, by=None)
    assert idle.get("/").status_code == 302
    assert api.post("/studies/demo/ballots").status_code == 401
    assert follow(link).status_code == 404


def test_htmx_is_told_when_the_session_has_ended(client):
    assert client.get("/", headers={"HX-Request": "true"}).status_code == 401


def test_with_passwords_off_neither_a_password_nor_an_old_link_works(member, colleague, settings):
    follow(issue_link(member))
    link = issue_link(colleague)
    settings.PASSWORDS = False
    assert sign_in(member.email, PASSWORD).status_code == 200
    assert follow(link).status_code == 404
    assert issue_link(colleague).endswith("/accounts/login/")


def test_with_no_list_of_domains_only_invited_people_get_through_single_sign_on(member, rf):
    addresses = [EmailAddress(email="stranger@example.org", verified=True)]
    login = SocialLogin(user=Person(), account=SocialAccount(uid="1"), email_addresses=addresses)
    with pytest.raises(ImmediateHttpResponse) as refusal:
        SingleSignOnAdapter().pre_social_login(rf.get("/"), login)
    assert "has not been invited" in refusal.value.response.text
    assert Person.objects.get() == member
