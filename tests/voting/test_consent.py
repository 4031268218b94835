"""What a person is told, their choice under opt-in, and the rule against loosening."""

import pytest
from django.core.exceptions import ValidationError
from django.db import connection

from accounts.leavers import anonymise
from accounts.models import AuditEvent
from exchange.importing.storing.bundles import store_bundle
from exchange.importing.storing.undoing import undo_import
from exchange.readers.records import Bundle, VoteRow, Winner
from plans.instructions.trials import save_instructions
from reports.sharing.records import request_freeze
from scenes.making import MODELS, Api, make_study, next_ballot, run_jobs, signed_in, vote_for
from studies.changing import change_settings
from studies.contestants import add_contestant
from studies.models import Endpoint, Study
from tests.racing import race
from tests.rankings.scenes import add_votes, text_of
from voting.ballots.casting import Conflict, cast_vote, undo_vote
from voting.consent import choose_sharing
from voting.models import Voter
from voting.tasks.battles import start_task
from voting.voters import voter_for
from voting.withholding import withheld_voters

IMPORTED = VoteRow(*MODELS[:2], Winner.TIE, key="imported", where="", voter="Imported voter")


def set_to(study, setting, admin):
    change_settings(study, {"personal_reports": setting}, by=admin)


def patch_sharing(person, body):
    return Api(person).client.patch("/api/v1/studies/demo/sharing", body, content_type="application/json")


@pytest.mark.parametrize(
    ("setting", "told"),
    [
        ("managers", "Your managers and admins can see your votes"),
        ("opt_in", "unless you share them"),
        ("private", "Only you see your votes and result. Managers"),
    ],
)
def test_a_person_is_told_who_sees_what_before_their_first_vote(member, setting, told):
    study = make_study(personal_reports=setting)
    assert told in text_of(member, "vote/")
    assert ("Share my result" in text_of(member, "vote/")) == (setting == "opt_in")
    assert told in Api(member).get("/studies/demo/sharing").json()["who_sees"]
    vote_for(member, study, MODELS, times=1)
    assert told not in text_of(member, "vote/")


def test_so_is_someone_who_starts_with_an_own_task(member):
    study = make_study(personal_reports="private")
    endpoint = Endpoint.objects.create(name="Server", base_url="http://models.invalid/v1")
    for name in ("one", "other"):
        add_contestant(study, name, endpoint=endpoint, model_id=name)
    ballot = start_task(voter_for(member, study), "Draft a note")
    for address in ("/studies/demo/task/", f"/ballots/{ballot.pk}/"):
        assert "Only you see your votes" in signed_in(member).get(address).text


def test_opting_in_opens_a_report_to_managers_alone_and_opting_out_closes_it_again(member, manager, colleague):
    study = make_study(personal_reports="opt_in")
    vote_for(member, study, MODELS, times=2)

    def statuses():
        return [Api(each).get(f"/studies/demo/reports/{member.email}").status_code for each in (manager, colleague)]

    assert statuses() == [403, 403]
    htmx = {"HX-Request": "true"}
    reply = signed_in(member).post("/studies/demo/me/sharing/", {"shares_report": "yes"}, headers=htmx)
    assert "Stop sharing" in reply.text
    assert statuses() == [200, 403]
    assert patch_sharing(member, {"shares_report": False}).json()["shares_report"] is False
    assert statuses() == [403, 403]
    choices = AuditEvent.objects.filter(actor=member).order_by("pk").values_list("action", flat=True)
    assert [action for action in choices if "shared" in action] == ["report shared", "report no longer shared"]


@pytest.mark.parametrize("setting", ["managers", "private"])
def test_there_is_nothing_to_choose_under_the_other_settings(member, setting):
    make_study(personal_reports=setting)
    reply = patch_sharing(member, {"shares_report": True})
    assert (reply.status_code, "nothing to choose" in reply.json()["detail"]) == (409, True)
    assert not Voter.objects.filter(shares_report=True).exists()


def test_an_unclear_choice_shares_nothing(member):
    make_study(personal_reports="opt_in")
    assert patch_sharing(member, {"shares_report": "no"}).status_code == 422
    assert signed_in(member).post("/studies/demo/me/sharing/", {"shares_report": "on"}).status_code == 400
    assert not Voter.objects.filter(shares_report=True).exists()


def test_someone_who_is_anonymised_stops_sharing(member):
    study = make_study(personal_reports="opt_in")
    choose_sharing(member, study, is_shared=True)
    assert withheld_voters(study) == set()
    anonymise(member, by=member)
    assert withheld_voters(study) == {member.voters.get().pk}


def undone_vote(study, member):
    ballot = next_ballot(member, study)
    cast_vote(ballot, "left")
    undo_vote(ballot)


def imported_vote(study, member):
    store_bundle(study, Bundle(votes=[IMPORTED]), name="votes")


def frozen_import_that_was_undone(study, member):
    imported_vote(study, member)
    request_freeze(study, None, by=member)
    run_jobs()
    undo_import(study.batches.get(name="votes"), by=member)


def own_task(study, member):
    study.prompts.create(author=member, is_private=True, turns=["Draft a note"])


def saved_instructions(study, member):
    save_instructions(voter_for(member, study), "Be brief.")


@pytest.mark.parametrize(
    ("entrust", "cause"),
    [
        (undone_vote, "have voted"),
        (imported_vote, "imported"),
        (frozen_import_that_was_undone, "frozen report"),
        (own_task, "own tasks"),
        (saved_instructions, "saved instructions"),
    ],
)
def test_a_study_that_holds_anything_of_anyones_can_only_be_made_stricter(admin, member, entrust, cause):
    study = make_study(personal_reports="opt_in")
    entrust(study, member)
    with pytest.raises(ValidationError, match=cause):
        set_to(study, "managers", admin)
    set_to(study, "opt_in", admin)
    set_to(study, "private", admin)
    with pytest.raises(ValidationError, match=cause):
        set_to(study, "opt_in", admin)
    assert Study.objects.get().personal_reports == "private"


def test_a_judges_verdicts_do_not_hold_the_setting(admin):
    study = make_study(personal_reports="private")
    judge = study.voters.create(kind="judge", name="Referee")
    left, right = study.contestants.all()[:2]
    study.votes.create(key="verdict", voter=judge, source="judge", left=left, right=right, choice="left")
    set_to(study, "managers", admin)
    assert Study.objects.get().personal_reports == "managers"


def test_a_ballot_that_was_shown_under_a_stricter_setting_is_withdrawn_and_its_voter_told_again(admin, member):
    study = make_study(personal_reports="private")
    ballot = next_ballot(member, study)
    set_to(study, "managers", admin)
    with pytest.raises(Conflict, match="withdrawn"):
        cast_vote(ballot, "left")
    assert "Your managers and admins can see" in text_of(member, "vote/")


def test_tightening_leaves_ballots_alone_and_hides_earlier_votes(admin, member, study):
    add_votes(study, member, MODELS)
    ballot = next_ballot(member, study)
    set_to(study, "private", admin)
    cast_vote(ballot, "left")
    assert Api(admin).get("/studies/demo/exports/votes").getvalue() == b""


@pytest.mark.skipif(connection.vendor != "postgresql", reason="On SQLite a transaction has the database to itself.")
def test_a_first_vote_and_a_loosening_never_both_go_through(transactional_db, admin, member):
    browser = signed_in(admin)
    fields = {"name": "Which?", "target_votes": 20, "reveal": "at_close", "everyone": "on"}
    for at in range(100):
        study = make_study(f"race-{at}", prompts=1, personal_reports="private")
        ballot = next_ballot(member, study)

        def loosen(slug=study.slug):
            return browser.post(f"/studies/{slug}/setup/settings/", fields | {"personal_reports": "managers"})

        def vote(ballot=ballot):
            return Api(member).post(f"/ballots/{ballot.pk}/vote", choice="left")

        if not race(loosen, vote, at=at):
            break
        study.refresh_from_db()
        assert study.votes.exists() == (study.personal_reports == "private"), at
    assert at > 5
