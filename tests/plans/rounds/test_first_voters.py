"""Where reports are withheld, a new model's figures must not be those of the first people to vote on it."""

import pytest

from plans.rounds.running import end_round
from scenes.making import MODELS, Api, make_study, run_jobs, vote_for
from tests.plans.rounds.company import FOR_NEW, NEW, OLD, add_group, open_round, settle
from tests.rankings.scenes import add_votes, text_of

NOTICE = f"Not in the results yet: {NEW}."


def start(personal_reports):
    """The last of Sales has never voted."""
    sales = add_group("Sales", 6)
    study = make_study(prompts=8, personal_reports=personal_reports)
    for person in sales[:-1]:
        add_votes(study, person, MODELS)
    run_jobs()
    return sales, settle(open_round(study))


def vote_on_new(round_, people):
    for person in people:
        vote_for(person, round_.study, FOR_NEW, times=5)
    run_jobs()


def wins_of_new(reader):
    rows = Api(reader).get("/studies/demo/win-rates", baseline=OLD).json()
    return next(row["wins"] for row in rows if row["model"] == NEW)


def test_a_new_model_is_in_no_result_until_three_people_have_voted_on_it(admin, manager):
    sales, round_ = start("private")
    old = round_.study.contestants.get(name=OLD)
    pair = f"team/head-to-head/{round_.challenger_id}/{old.pk}/"
    paths = ["team/", "team/decision/", "team/head-to-head/", pair]
    plan = Api(manager).get("/studies/demo/plan").json()
    before = [text_of(manager, path) for path in paths]
    assert all(NOTICE in page for page in before)

    vote_on_new(round_, [sales[0], sales[-1]])
    assert [text_of(manager, path) for path in paths] == before
    assert Api(manager).get("/studies/demo/plan").json() == plan
    assert wins_of_new(admin) == 0
    people = text_of(manager, "people/")
    assert f"{sales[0].email} Sales 17" in people
    assert f"{sales[-1].email} Sales 5" in people
    assert NOTICE in text_of(sales[-1], "me/")

    vote_on_new(round_, [sales[1]])
    assert wins_of_new(admin) == 15
    assert NOTICE not in text_of(manager, "plan/")
    assert Api(manager).get("/studies/demo/plan").json()["models"] == [NEW]


@pytest.mark.parametrize(("personal_reports", "wins"), [("opt_in", 0), ("managers", 5)])
def test_ending_the_round_does_not_show_its_only_voter(admin, personal_reports, wins):
    sales, round_ = start(personal_reports)
    vote_on_new(round_, [sales[0]])
    end_round(round_, by=admin)
    assert {verdict.basis for verdict in settle(round_).verdicts.all()} == {"too_few_votes"}
    assert wins_of_new(admin) == wins
