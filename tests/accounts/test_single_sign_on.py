"""The recipes of docs/single-sign-on.md, read from that page and tried on a stand-in for each provider."""

import os
import re
import runpy
from pathlib import Path
from unittest import mock
from urllib.parse import parse_qs, urlsplit

import pytest
from django.core.exceptions import ImproperlyConfigured
from django.test import Client

from accounts.models import JoinLink, Person
from scenes.making import signed_in
from tests.accounts.openid_provider import ACCESS_TOKEN, NAME, TENANT, entra, google, keycloak, okta, running_provider

pytestmark = pytest.mark.django_db

ROOT = Path(__file__).parents[2]
MANUAL = (ROOT / "docs/single-sign-on.md").read_text(encoding="utf-8")
CALLBACK = re.search(r"https://palate.example.org(/\S+)", MANUAL)[1]
ENTRA = "Microsoft Entra ID"
GOOGLE = "Google Workspace"
RECIPES = {ENTRA: entra, GOOGLE: google, "Okta": okta, "Keycloak": keycloak}
ADA = "ada@example.org"
ADMIN = "admin@example.org"


def recipe(heading):
    section = MANUAL.split(f"\n## {heading}\n")[1].split("\n## ")[0]
    return dict(re.findall(r"^(PALATE_\w+)=(.*)$", section, re.MULTILINE))


@pytest.fixture
def provider():
    with running_provider() as running:
        yield running


@pytest.fixture
def follow(provider, settings):
    """Only the address at which the provider is reached differs from the recipe's. It gives that as its issuer."""

    def configure(heading, **changes):
        variables = recipe(heading)
        provider.issuer = variables["PALATE_OIDC_URL"]
        provider.client = (variables["PALATE_OIDC_CLIENT_ID"], variables["PALATE_OIDC_SECRET"])
        provider.auth_method = "client_secret_basic" if heading == "Okta" else "client_secret_post"
        variables["PALATE_OIDC_URL"] = provider.url
        variables |= {f"PALATE_OIDC_{name.upper()}": value for name, value in changes.items()}
        with mock.patch.dict(os.environ, variables):
            loaded = runpy.run_path(str(ROOT / "palate/settings.py"))
        for name, value in loaded.items():
            if name.startswith(("OIDC_", "SOCIALACCOUNT_")):
                setattr(settings, name, value)

    return configure


@pytest.fixture
def sign_in(provider):
    def go_and_return(account, *, start="/", **returned):
        provider.account = account
        browser = Client()
        asked = parse_qs(urlsplit(browser.get("/accounts/sso/", {"next": start}).url).query)
        assert asked["redirect_uri"] == [f"http://testserver{CALLBACK}"]
        page = browser.get(CALLBACK, {"state": asked["state"][0]} | (returned or {"code": "simulated-code"}))
        page.person = Person.objects.filter(pk=browser.session.get("_auth_user_id")).first()
        return page

    return go_and_return


@pytest.mark.parametrize("heading", RECIPES)
def test_a_recipe_lets_in_colleagues_and_nobody_from_another_domain(follow, sign_in, admin, heading, caplog):
    follow(heading)
    account = RECIPES[heading]
    newcomer = sign_in(account("Ada@Example.org")).person
    assert (newcomer.email, newcomer.name, newcomer.role) == (ADA, NAME, "member")
    assert sign_in(account(ADA)).person == newcomer
    assert sign_in(account(ADMIN, sub="2")).person == admin

    stranger = sign_in(account("eve@example.com", sub="3"))
    assert (stranger.status_code, stranger.person) == (403, None)
    assert "not allowed here" in stranger.text
    assert "example.com is not in PALATE_OIDC_DOMAINS" in caplog.text


@pytest.mark.parametrize("domains", ["example.org", ""])
@pytest.mark.parametrize(
    ("heading", "account", "told", "logged"),
    [
        (ENTRA, entra(ADMIN, xms_edov=None), "has not verified", "add the optional claims"),
        (ENTRA, entra(ADMIN, xms_edov=False), "has not verified", "`xms_edov` as false"),
        (ENTRA, entra(ADMIN, xms_edov="0"), "has not verified", "`xms_edov` as false"),
        (ENTRA, entra(ADMIN, acct=1), "guest", "not a member"),
        (ENTRA, entra(ADMIN, acct=None, idp="live.com"), "guest", "not a member"),
        (ENTRA, entra(ADMIN, tid="9188040d-6c67-4c5b-b112-36a304b66dad"), "personal Microsoft", "not a member"),
        (ENTRA, entra(None, preferred_username=ADMIN), "did not share", "valid `email`"),
        ("Keycloak", keycloak(ADMIN, email_verified=False), "has not verified", "`email_verified` as false"),
    ],
)
def test_an_account_that_merely_bears_an_admins_address_is_told_why_it_stays_out(
    follow, sign_in, admin, caplog, heading, account, told, logged, domains
):
    follow(heading, domains=domains)
    page = sign_in(account)
    assert (page.status_code, page.person) == (403, None)
    assert told in page.text
    assert logged in caplog.text
    assert ADMIN not in caplog.text


@pytest.mark.parametrize(
    "claims", [{"xms_edov": "1"}, {"acct": None}, {"acct": None, "idp": f"https://sts.windows.net/{TENANT}/"}]
)
def test_a_member_of_the_entra_tenant_gets_in_however_the_claims_are_spelt(follow, sign_in, claims):
    follow(ENTRA)
    assert sign_in(entra(ADA, **claims)).person.email == ADA


@pytest.mark.parametrize(
    ("token", "userinfo", "gets_in"),
    [
        ({"email": ADA, "email_verified": True}, {}, True),
        ({"email": ADA, "email_verified": True}, {"email": ADA}, True),
        ({}, {"email": ADA, "email_verified": "true"}, True),
        ({"email": ADA, "email_verified": False}, {"email": ADA, "email_verified": True}, False),
        ({"email": ADA, "email_verified": True}, {"email": ADA, "email_verified": False}, False),
        ({"email": "eve@example.org", "email_verified": True}, {"email": ADA}, False),
        ({"email": ADA, "email_verified": True}, {"email": ADA, "sub": "someone else"}, False),
    ],
)
def test_either_set_of_claims_verifies_its_own_address_unless_the_other_denies_it(
    follow, sign_in, token, userinfo, gets_in
):
    follow("Keycloak")
    account = keycloak(None, email_verified=None)
    account.token |= token
    account.userinfo |= userinfo
    assert sign_in(account).status_code == (302 if gets_in else 403)


def test_with_domains_google_needs_an_allowed_workspace_even_of_the_linked_and_the_trusted(follow, sign_in):
    follow(GOOGLE, trust_email="on")
    assert sign_in(google(ADA)).person
    assert "personal Google account" in sign_in(google(ADA, hd=None)).text
    assert "another organisation" in sign_in(google(ADA, hd="example.com")).text


def test_with_domains_a_personal_google_account_does_not_become_the_admin(follow, sign_in, admin, caplog):
    follow(GOOGLE)
    page = sign_in(google(ADMIN, hd=None))
    assert (page.status_code, page.person) == (403, None)
    assert "no `hd` claim" in caplog.text
    assert ADMIN not in caplog.text


def test_without_domains_an_invited_person_may_use_a_personal_google_account(follow, sign_in):
    follow(GOOGLE, domains="")
    assert "has not been invited" in sign_in(google(ADA, hd=None)).text
    ada = Person.objects.create(email=ADA)
    assert "has not verified" in sign_in(google(ADA, hd=None, email_verified=False)).text
    assert [sign_in(google(ADA, hd=None)).person for _ in range(2)] == [ada, ada]


@pytest.mark.parametrize(
    ("domain", "account", "joins"),
    [
        ("example.org", google(ADA, hd=None), False),
        ("example.org", google(ADA), True),
        ("", google(ADA, hd=None), True),
        ("gmail.com", google("ada@gmail.com", hd=None), True),
    ],
)
def test_a_join_link_for_a_work_domain_takes_no_personal_google_account(follow, sign_in, admin, domain, account, joins):
    follow(GOOGLE, domains="")
    page = signed_in(admin).post("/people/join-links/", {"places": 5, "domain": domain}, follow=True)
    link = re.search(r"/join/group/[^\"]+", page.text)[0]
    assert bool(sign_in(account, start=link).person) is joins
    assert JoinLink.objects.get().joined == int(joins)


def test_another_providers_tenant_claims_are_not_read_as_entras(follow, sign_in):
    follow("Keycloak")
    assert sign_in(keycloak(ADA, tid="staff", idp="local")).person.email == ADA


def test_okta_directory_users_need_their_addresses_to_be_trusted(follow, sign_in):
    follow("Okta", trust_email="off")
    assert "has not verified" in sign_in(okta(ADA)).text


@pytest.mark.parametrize(
    ("heading", "account"),
    [
        (ENTRA, entra(ADA, xms_edov=None)),
        (ENTRA, entra(ADA, xms_edov=False)),
        ("Keycloak", keycloak(ADA, email_verified=False)),
    ],
)
def test_trusting_addresses_accepts_a_missing_claim_and_an_explicit_false(follow, sign_in, heading, account):
    follow(heading, trust_email="on")
    assert sign_in(account).person.email == ADA


def test_people_keep_their_accounts_after_a_move_to_another_provider(follow, sign_in):
    follow("Keycloak")
    ada = sign_in(keycloak(ADA)).person
    follow("Okta")
    assert sign_in(okta(ADA, sub="2")).person.pk == ada.pk


def test_an_entra_address_for_all_tenants_lets_nobody_in_and_the_log_says_why(follow, provider, sign_in, caplog):
    follow(ENTRA)
    account = entra(ADA, iss=provider.issuer)
    provider.issuer = "https://login.microsoftonline.com/{tenantid}/v2.0"
    assert sign_in(account).person is None
    assert "must name your tenant’s id" in caplog.text


def test_the_wrong_way_of_sending_the_secret_is_logged_with_the_setting_that_mends_it(follow, sign_in, caplog):
    follow("Okta", auth_method="")
    assert "the log has the cause" in sign_in(okta(ADA)).text
    assert "invalid_client" in caplog.text
    assert "PALATE_OIDC_AUTH_METHOD" in caplog.text


def test_an_unknown_way_of_sending_the_secret_stops_the_start(follow):
    with pytest.raises(ImproperlyConfigured, match="client_secret_basic or client_secret_post"):
        follow("Okta", auth_method="private_key_jwt")


@pytest.mark.parametrize(
    ("status", "body", "logged"),
    [
        (401, {"error": "invalid_client", "error_description": "AADSTS7000222: your-client-secret"}, "AADSTS7000222"),
        (400, {"error": "invalid_grant", "error_description": "simulated-code was used"}, "redirect address"),
        (200, {"refresh_token": ACCESS_TOKEN}, "no standard error code"),
        (200, {"access_token": f"{ACCESS_TOKEN}-revoked"}, "HTTP 404"),
    ],
)
def test_a_failed_exchange_is_logged_without_what_the_provider_quotes(
    follow, provider, sign_in, caplog, status, body, logged
):
    follow(ENTRA)
    provider.token_reply = (status, body)
    page = sign_in(entra(ADA))
    assert (page.status_code, page.person) == (401, None)
    assert logged in caplog.text
    for secret in ("your-client-secret", "simulated-code", ACCESS_TOKEN):
        assert secret not in caplog.text + page.text


def test_someone_who_is_not_assigned_to_the_app_is_told_so(follow, sign_in, caplog):
    follow("Okta")
    assert "does not let you use Palate" in sign_in(okta(ADA), error="access_denied").text
    assert "not assigned" in caplog.text


def test_a_return_without_a_start_has_expired(follow, client):
    follow("Okta")
    assert "has expired" in client.get(CALLBACK, {"state": "old", "code": "old"}).text


@pytest.mark.parametrize("path", ["/missing", "/empty"])
def test_an_address_that_is_not_a_providers_is_named_in_the_log(follow, provider, client, caplog, path):
    follow("Keycloak", url=provider.url + path)
    assert client.get("/accounts/sso/").status_code == 502
    assert "Check PALATE_OIDC_URL" in caplog.text
