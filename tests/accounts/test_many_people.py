import html
import re

import pytest

from accounts.models import Group, Person
from scenes.making import Api, signed_in
from voting.models import Voter

SETTINGS_PAGE = "/studies/demo/setup/settings/"
SETTINGS = {"name": "Which model?", "target_votes": 20}


@pytest.fixture
def crowd(admin):
    people = [Person(email=f"p{number:04}@crowd.example", name=f"Person {number}") for number in range(3000)]
    return Person.objects.bulk_create(people)


def listed(page):
    return re.findall(r"(p\d{4})@crowd\.example", page.text)


def test_no_page_lists_all_of_three_thousand_people(admin, crowd, study):
    Voter.objects.create(study=study, kind=Voter.Kind.IMPORTED, name="Person 2999")
    client = signed_in(admin)
    in_study = ["setup/", "setup/settings/", "setup/remind/", "people/", "setup/imported-voters/"]
    for path in ["/people/", "/new-study/", *(f"/studies/demo/{page}" for page in in_study)]:
        page = client.get(path)
        assert page.status_code == 200, path
        assert len(page.content) < 100_000, path
        assert len(re.findall(r"Person \d+", page.text)) < 200, path


def test_paging_reaches_everyone_and_keeps_the_search(admin, crowd):
    client = signed_in(admin)
    first = client.get("/people/", {"search": "p29"})
    second = client.get("/people/", {"search": "p29", "page": 2})
    assert listed(first) + listed(second) == [f"p{number}" for number in range(2900, 3000)]
    assert "?search=p29&amp;page=2" in first.text
    assert listed(client.get("/people/", {"page": 9999})) == ["p2999"]


@pytest.mark.parametrize(
    ("search", "found"),
    [("LOVELACE ada", ["p0001"]), ("sales", ["p0001"]), ("Manager", ["p0001"]), ("(.*", []), ("%", []), ("q\0z", [])],
)
def test_people_are_found_by_words_of_their_name_group_or_role(admin, search, found):
    sales = Group.objects.create(name="Sales")
    Person.objects.create(email="p0001@crowd.example", name="Ada Lovelace", group=sales, role="manager")
    Person.objects.create(email="p0002@crowd.example", name="Ada Byron")
    page = signed_in(admin).get("/people/", {"search": search})
    assert listed(page) == found
    assert ("Nobody matches" in page.text) == (not found)


def test_the_last_page_of_those_to_remind_has_the_last_person(admin, crowd, study):
    assert "Person 2999" in signed_in(admin).get("/studies/demo/setup/remind/", {"page": 31}).text


def test_among_many_people_those_who_take_part_are_chosen_by_address(admin, crowd, study):
    client = signed_in(admin)
    settings = SETTINGS | {"reveal": study.reveal}
    client.post(SETTINGS_PAGE, settings | {"people_by_address": "P0007@crowd.example,\nPerson <p2999@crowd.example>"})
    assert set(study.people.all()) == {crowd[7], crowd[2999]}
    assert listed(client.get(SETTINGS_PAGE)) == ["p0007", "p2999"]

    refused = client.post(SETTINGS_PAGE, settings | {"people_by_address": "p0001@crowd.example typo@crowd.example"})
    assert "who can sign in: typo@crowd.example." in refused.text
    assert listed(refused) == ["p0001"]
    assert study.people.count() == 2


def test_among_many_people_scripts_choose_them_as_they_do_among_few(admin, crowd, study):
    signed_in(admin).post(SETTINGS_PAGE, SETTINGS | {"reveal": study.reveal, "people": [crowd[1].pk, crowd[2].pk]})
    assert Api(admin).patch("/studies/demo", name="Renamed").status_code == 200
    assert set(study.people.all()) == {crowd[1], crowd[2]}
    Api(admin).patch("/studies/demo", people=[crowd[3].email])
    assert study.people.get() == crowd[3]


def test_saving_the_settings_as_they_are_shown_keeps_everyone_who_takes_part(admin, crowd, study):
    odd = [Person.objects.create(email=email) for email in ("o'neil+ai@crowd.example", "a&b@münchen.example")]
    study.everyone = False
    study.save()
    study.people.set([*crowd[:300], *odd])
    client = signed_in(admin)
    shown = re.search(r'name="people_by_address".*?>(.*?)</textarea>', client.get(SETTINGS_PAGE).text, re.DOTALL)[1]
    typed = html.unescape(shown).replace("\n", "\r\n")
    assert (
        client.post(SETTINGS_PAGE, SETTINGS | {"reveal": study.reveal, "people_by_address": typed}).status_code == 302
    )
    assert study.people.count() == 302
