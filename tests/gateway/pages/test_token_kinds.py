import json

import pytest
from django.core.management import CommandError, call_command
from django.urls import reverse

from accounts.models import Person
from accounts.tokens import find_token
from scenes.making import signed_in
from tests.gateway.pages.conftest import SECRET, words


@pytest.mark.parametrize(
    ("fields", "scope", "listed"), [({}, "full", "Full"), ({"scope": "gateway"}, "gateway", "Gateway only")]
)
def test_the_page_makes_a_full_token_unless_asked_for_another_kind(member, fields, scope, listed):
    reply = signed_in(member).post(reverse("tokens"), {"name": "Laptop", **fields})
    assert find_token(SECRET.search(reply.text)[0]).scope == scope
    assert f"Laptop {listed}" in words(reply)


def test_the_page_makes_no_service_token(member):
    reply = signed_in(member).post(reverse("tokens"), {"name": "Server", "scope": "service"})
    assert "Select a valid choice" in reply.text
    assert not member.tokens.exists()


@pytest.mark.parametrize(
    ("options", "scope"),
    [
        ("--token", "full"),
        ("--token --token-scope gateway", "gateway"),
        ("--role admin --token-scope service", "service"),
    ],
)
def test_the_command_makes_each_kind(db, capsys, options, scope):
    call_command("adduser", "new@example.org", "--json", *options.split())
    assert find_token(json.loads(capsys.readouterr().out)["token"]).scope == scope


def test_the_command_adds_nobody_for_a_service_token_that_would_not_work(db):
    with pytest.raises(CommandError, match="Only an admin"):
        call_command("adduser", "new@example.org", "--token-scope", "service")
    assert not Person.objects.exists()
