import socket
import subprocess
from pathlib import Path

import pytest
from playwright.sync_api import expect

from scenes.needs import node_package, program
from scenes.services import free_port, wait_until

pytestmark = pytest.mark.browser


@pytest.fixture
def site(palate):
    port, script = free_port(), Path(__file__).with_name("openid_provider.mjs")
    callback = f"{palate.url}/accounts/oidc/sso/login/callback/"
    with subprocess.Popen([program("node"), script, node_package("oidc-provider"), str(port), callback]) as provider:
        try:
            palate.env |= {
                "PALATE_OIDC_URL": f"http://127.0.0.1:{port}",
                "PALATE_OIDC_CLIENT_ID": "palate",
                "PALATE_OIDC_SECRET": "test-secret",
                "PALATE_OIDC_DOMAINS": "example.org",
                "PALATE_PASSWORDS": "off",
            }
            palate.serve()
            wait_until(lambda: socket.create_connection(("127.0.0.1", port)).close() is None, what="the provider")
            yield palate
        finally:
            provider.terminate()


@pytest.mark.long_journey
def test_people_sign_in_through_the_provider_if_their_address_is_verified_and_allowed(site, new_page):
    def sign_in(email, path="/"):
        page = new_page()
        page.route("https://**", lambda route: route.abort())  # The provider's form asks for a web font.
        page.goto(site.url + path)
        expect(page.get_by_label("Password")).to_have_count(0)
        page.get_by_role("link", name="Sign in with your work account").click()
        page.locator("[name=login]").fill(email)
        page.locator("[name=password]").fill("anything")
        page.get_by_role("button", name="Sign-in").click()
        page.get_by_role("button", name="Continue").click()
        return page

    setup = new_page()
    setup.goto(site.first_admin_link())
    setup.get_by_label("Email").fill("admin@example.org")
    setup.get_by_role("button", name="Continue").click()

    expect(sign_in("Newcomer@example.org", "/account/").get_by_label("Your name")).to_have_value(
        "Name from the provider"
    )
    expect(sign_in("stranger@example.org.example.com").get_by_text("are not allowed here")).to_be_visible()
    expect(sign_in("unverified@example.org").get_by_text("has not verified")).to_be_visible()
    admin = sign_in("admin@example.org", "/people/")
    expect(admin.locator("tbody tr")).to_have_count(2)

    admin.locator("tr", has_text="newcomer@example.org").get_by_role("link").click()
    admin.get_by_label("Can sign in").uncheck()
    admin.get_by_role("button", name="Save").click()
    expect(sign_in("Newcomer@example.org").get_by_text("This account is deactivated")).to_be_visible()

    admin.get_by_role("link", name="Add a group").click()
    admin.get_by_label("Group name").fill("Support")
    admin.get_by_label("Group name").press("Enter")
    admin.get_by_role("link", name="Join links").click()
    admin.get_by_label("Group").select_option(label="Support")
    admin.get_by_role("button", name="Make the link").click()
    link = admin.get_by_label("Join link: Support").input_value()
    expect(
        sign_in("joiner@example.org", link.removeprefix(site.url)).get_by_role("link", name="Account")
    ).to_be_visible()
    admin.goto(f"{site.url}/people/")
    expect(admin.locator("tr", has_text="joiner@example.org")).to_contain_text("Support")
