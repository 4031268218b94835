import io
import json

import pytest
from django.core.management import CommandError, call_command

from accounts.models import Group, Person
from scenes.making import make_person, make_study, signed_in
from studies.models import Study
from voting.voters import voter_for


def adduser(email, *options):
    out = io.StringIO()
    call_command("adduser", email, *options, "--json", stdout=out, stderr=io.StringIO())
    return json.loads(out.getvalue())


def test_the_command_makes_a_group_once_and_moves_someone_only_when_told(db):
    assert adduser("ann@example.org", "--group", " Légal  team")["group"] == "Légal team"
    assert adduser("bo@example.org", "--group", "LÉGAL TEAM")["group"] == "Légal team"
    assert adduser("bo@example.org")["group"] == "Légal team"
    assert adduser("bo@example.org", "--group", "Sales")["group"] == "Sales"
    assert Group.objects.count() == 2


@pytest.mark.parametrize(
    ("email", "group"), [("ann", "Legal"), *(("ann@example.org", name) for name in ("", "x" * 81, "a\udcffb"))]
)
def test_a_refused_command_adds_neither_person_nor_group(db, email, group):
    with pytest.raises(CommandError, match=r"group's name|email address|'group' is not UTF-8"):
        adduser(email, "--group", group)
    assert not Group.objects.exists()
    assert not Person.objects.exists()


ROUTES = {
    "command": lambda browser, person: adduser(person.email, "--group", "Sales"),
    "page": lambda browser, person: browser.post(f"/people/{person.pk}/", {"role": "member", "active": "on"}),
    "invitation": lambda browser, person: browser.post("/people/invite/", {"emails": person.email, "role": "member"}),
    "renaming": lambda browser, person: browser.post(f"/groups/{person.group_id}/", {"name": "Law"}),
    "deleting": lambda browser, person: browser.post(f"/groups/{person.group_id}/delete/"),
}


@pytest.mark.parametrize("route", ROUTES)
def test_a_change_of_group_recomputes_the_persons_studies_and_no_others(admin, route):
    lawyer = make_person("lawyer", group=Group.objects.create(name="Legal"))
    make_study("open", prompts=1)
    voter_for(lawyer, make_study("left", prompts=1, everyone=False))
    make_study("apart", prompts=1, everyone=False)
    before = dict(Study.objects.values_list("slug", "revision"))
    ROUTES[route](signed_in(admin), lawyer)
    assert {study.slug for study in Study.objects.all() if study.revision > before[study.slug]} == {"open", "left"}


@pytest.mark.parametrize("name", ["légal  team", "LÉGAL TEAM"])
def test_the_page_refuses_a_name_that_files_and_routes_would_take_for_another_groups(admin, name):
    legal = Group.objects.create(name="Légal team")
    sales = Group.objects.create(name="Sales")
    browser = signed_in(admin)
    for path in ("/groups/new/", f"/groups/{sales.pk}/"):
        assert "A group has this name already." in browser.post(path, {"name": name}).text
    assert set(Group.objects.values_list("name", flat=True)) == {"Légal team", "Sales"}
    browser.post(f"/groups/{legal.pk}/", {"name": name})
    assert Group.objects.get(pk=legal.pk).name == " ".join(name.split())
