"""A company of 20 in which Sales clearly prefers A and Legal B, and C is last for both."""

from itertools import cycle, islice, permutations

import pytest

from accounts.groups import find_or_create_group
from exchange.importing.linking import link_voter
from exchange.importing.storing.bundles import store_bundle
from exchange.readers.records import Bundle, VoteRow, Winner
from scenes.making import MODELS, Api, make_person, make_study, run_jobs

A, B, C = MODELS


def add_votes(study, person, favourites, count=18):
    """Over all pairs and on both sides, always for the model that comes first in `favourites`."""
    done = study.votes.count()
    rows = []
    for number, (left, right) in enumerate(islice(cycle(permutations(favourites, 2)), count)):
        winner = Winner.MODEL_A if favourites.index(left) < favourites.index(right) else Winner.MODEL_B
        rows.append(VoteRow(left, right, winner, key=f"{done + number}", where="", voter=f"as {person.pk}"))
    store_bundle(study, Bundle(votes=rows), name="votes")
    link_voter(study.voters.get(name=f"as {person.pk}"), person, by=person)


def add_group(study, name, favourites, *, people, voters):
    group = find_or_create_group(name)
    study.groups.add(group)
    members = [make_person(f"{name.lower()}{number}", group=group) for number in range(people)]
    for person in members[:voters]:
        add_votes(study, person, favourites)
    return members


class Company:
    def __init__(self, admin):
        self.study = make_study(everyone=False)
        self.sales = add_group(self.study, "Sales", [A, B, C], people=12, voters=6)
        self.legal = add_group(self.study, "Legal", [B, A, C], people=8, voters=4)
        self.api = Api(admin)
        run_jobs()

    def plan(self):
        run_jobs()
        return self.api.get("/studies/demo/plan").json()

    def patch(self, path, **body):
        return self.api.patch(f"/studies/demo{path}", **body)

    def give_terms(self, **terms):
        reply = self.patch("/plan/terms", **terms)
        assert reply.status_code == 200, reply.text
        return reply.json()

    def adopt(self, **body):
        run_jobs()
        return self.api.post("/studies/demo/plan/adopt", **body)


@pytest.fixture
def company(admin):
    return Company(admin)


def seat_of(person, listing):
    (seat,) = [seat for seat in listing["people"] if seat["email"] == person.email]
    return seat["model"], seat["basis"]


def by_group(plan):
    return {group["name"]: (group["model"], group["people"]) for group in plan["groups"]}
