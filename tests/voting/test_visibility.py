"""Pages, sheets and exports agree on who may see a vote, so that no two of them can be joined to learn more."""

import pytest
from django.utils import timezone

from scenes.making import MODELS, Api, make_person, make_study, next_ballot, run_jobs, signed_in, vote_for
from studies.models import Study
from tests.exchange.files import exported, records
from tests.rankings.scenes import add_votes, sheets, text_of
from voting.ballots.casting import cast_vote, undo_vote
from voting.models import Voter

PAIR = MODELS[:2]
COMMENT = "The other one rambles"


@pytest.fixture
def study(db):
    return make_study(models=PAIR)


def listed_on_pair_page(reader, study):
    first, second = study.contestants.values_list("pk", flat=True)
    return text_of(reader, f"team/head-to-head/{first}/{second}/").partition("The votes")[2]


def close(study):
    study.closed_at = timezone.now()
    study.save(update_fields=["closed_at"])


@pytest.mark.parametrize(
    ("role", "situation", "is_shown"),
    [
        ("manager", "may vote", False),
        ("manager", "takes no part", True),
        ("manager", "closed", True),
        ("admin", "may vote", True),
    ],
)
def test_page_and_export_keep_back_the_same_parts_of_an_explained_vote(study, colleague, role, situation, is_shown):
    reader = make_person("reader", role)
    ballot = next_ballot(colleague, study)
    cast_vote(ballot, "left", reasons=["concise"], comment=COMMENT)
    run_jobs()
    if situation == "closed":
        close(study)
    if situation == "takes no part":
        study.everyone = False
        study.save(update_fields=["everyone"])

    page = listed_on_pair_page(reader, study)
    (row,) = records(exported(study, "votes", reader=reader))

    assert colleague.email in page
    assert row["voter"] == colleague.email
    for text in (ballot.prompt.turns[0], "More concise", COMMENT):
        assert (text in page) == is_shown
    for column in ("prompt", "prompt_id", "reasons", "comment"):
        assert (row[column] is not None) == is_shown


def test_a_vote_without_reasons_keeps_its_prompt_but_not_its_comment(study, colleague, manager):
    ballot = next_ballot(colleague, study)
    cast_vote(ballot, "left", comment=COMMENT)
    run_jobs()

    page = listed_on_pair_page(manager, study)
    (row,) = records(exported(study, "votes", reader=manager))

    assert ballot.prompt.turns[0] in page
    assert COMMENT not in page
    assert (row["prompt"], row["comment"]) == (ballot.prompt.turns[0], None)


def test_the_export_of_rankings_hides_counts_from_a_blind_reader_as_the_workbook_does(study, member):
    vote_for(member, study, PAIR, times=2)
    run_jobs()
    assert {row["votes"] for row in records(exported(study, "rankings", reader=member))} == {None}
    close(study)
    assert {row["votes"] for row in records(exported(study, "rankings", reader=member))} == {2}


def test_a_frozen_list_of_votes_does_not_name_the_models_of_an_undone_ballot(study, member, manager):
    ballot = next_ballot(member, study)
    cast_vote(ballot, "left")
    signed_in(manager).post(f"/studies/demo/people/{ballot.voter_id}/share/freeze/")
    run_jobs()
    undo_vote(ballot)
    path = f"frozen/{study.frozen_reports.get().pk}/report.xlsx"

    _, row = sheets(member, path)["Votes"]
    assert row[2:4] == ["Hidden", "Hidden"]
    close(study)
    _, row = sheets(member, path)["Votes"]
    assert set(row[2:4]) == set(PAIR)


def test_the_pair_page_withholds_a_lone_colleague_as_soon_as_win_rates_do(study, member, colleague):
    add_votes(study, colleague, PAIR)
    other = add_votes(study, make_person("other"), PAIR)
    run_jobs()
    assert "won" in listed_on_pair_page(member, study)

    Voter.objects.filter(pk=other.pk).update(excluded_at=timezone.now())

    assert Api(member).get("/studies/demo/win-rates").status_code == 409
    assert listed_on_pair_page(member, study) == ""


def test_the_usual_baseline_does_not_name_a_model_from_a_blind_ballot(db, member):
    study = make_study(models=MODELS)
    study.contestants.filter(name=MODELS[0]).update(retired_at=timezone.now())
    vote_for(member, study, MODELS, times=1)

    def baseline():
        return Api(member).get("/studies/demo/win-rates").json()[0]["baseline"]

    assert baseline() == MODELS[0]
    Study.objects.update(closed_at=timezone.now())
    assert baseline() == MODELS[1]


def test_an_admins_export_is_the_full_record_even_of_their_own_blind_votes(study, admin):
    vote_for(admin, study, PAIR, times=1)
    assert exported(study, "votes", reader=admin) == exported(study, "votes")
    (row,) = records(exported(study, "votes", reader=admin))
    assert {row["model_a"], row["model_b"]} == set(PAIR)
