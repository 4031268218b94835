import re

import pytest

from exchange.importing.storing.bundles import store_bundle
from exchange.readers.records import AnswerRow, Bundle, PromptRow
from scenes.making import MODELS, Api, make_study, next_ballot, signed_in
from studies.lifecycle import close_study

HTMX = {"HX-Request": "true"}


def leaks(*replies):
    assert all(reply.status_code < 500 for reply in replies)
    sent = " ".join(f"{reply.headers} {reply.cookies} {reply.content.decode()}" for reply in replies).lower()
    return {name for name in MODELS if name.lower().split("-")[0] in sent}


@pytest.fixture
def boastful(db):
    """Every model signs its answers, in both turns."""
    study = make_study(prompts=0)
    answers = [
        AnswerRow(PromptRow(turns=(f"Who are you, {n}?", "Sure?")), name, (f"I am {name}.", f"Yes. {name} out."), "")
        for n in range(6)
        for name in MODELS
    ]
    store_bundle(study, Bundle(answers=answers), name="answers")
    return study


@pytest.mark.parametrize("role", ["member", "admin"])
def test_no_name_reaches_a_voter_before_the_reveal(boastful, role, request):
    person = request.getfixturevalue(role)
    client, api, replies = signed_in(person), Api(person), []
    for choice in ("left", "tie", "skip"):
        ballot = f"/ballots/{next_ballot(person, boastful).pk}"
        replies += [
            client.get("/studies/demo/vote/"),
            client.get("/studies/demo/vote/", headers=HTMX),
            api.post("/studies/demo/ballots"),
            client.post(f"{ballot}/vote/", {"choice": choice}, headers=HTMX),
            client.post(f"{ballot}/vote/", {"choice": "right"}, headers=HTMX),
            api.post(f"{ballot}/vote", choice=choice),
            api.post(f"{ballot}/vote", choice="right"),
            api.get(ballot),
            client.get(f"{ballot}/", follow=True),
            client.get("/studies/demo/history/"),
            client.post(f"{ballot}/undo/", headers=HTMX),
        ]
    assert "Who are you" in replies[0].text
    assert leaks(*replies) == set()


def test_the_two_sides_markup_differs_only_in_letter_and_text(member, study):
    page = signed_in(member).get("/studies/demo/vote/").text
    left, right = (re.sub(r">[^<]*<|left|right", "", side) for side in re.findall("<article.*?</article>", page, re.S))
    assert left == right


def test_closing_the_study_reveals_the_names(member, boastful):
    api, ballot = Api(member), next_ballot(member, boastful)
    api.post(f"/ballots/{ballot.pk}/vote", choice="left")
    close_study(boastful, by=None)

    names = {"left": ballot.left.contestant.name, "right": ballot.right.contestant.name}
    assert api.get(f"/ballots/{ballot.pk}").json()["models"] == names
    assert leaks(signed_in(member).get("/studies/demo/history/")) == set(names.values())


@pytest.mark.parametrize(("choice", "shown"), [("left", 2), ("skip", 0)])
def test_a_study_can_reveal_after_each_vote_but_not_for_a_skip(member, choice, shown):
    ballot = next_ballot(member, make_study(reveal="after_vote"))
    assert len(leaks(signed_in(member).post(f"/ballots/{ballot.pk}/vote/", {"choice": choice}, headers=HTMX))) == shown


def test_a_ballot_holds_the_earlier_turns(member, boastful):
    ballot = Api(member).post("/studies/demo/ballots").json()
    assert (ballot["prompt"], ballot["ready"], len(ballot["earlier"])) == ("Sure?", True, 1)
    assert ballot["earlier"][0]["left"].startswith("I am")
