"""What a frozen report withholds, and whom it names after imports are linked and undone."""

import pytest
from django.utils import timezone

from accounts.leavers import anonymise
from exchange.importing.linking import link_voter
from exchange.importing.storing.undoing import undo_import
from reports.sharing.records import request_freeze
from reports.team.excluding import exclude_voter
from scenes.making import MODELS, run_jobs, signed_in, vote_for
from studies.contestants import save_as
from studies.lifecycle import close_study
from tests.rankings.scenes import add_votes, sheets, text_of
from tests.reports.sharing.scenes import freeze, import_votes
from voting.models import Ballot

IMPORTED = ("Alpha", "Beta", "Gamma")


@pytest.fixture
def batch(study):
    return import_votes(study, ["Ines", "Ivo", "colleague@example.org"], IMPORTED)


def path_of(study, name):
    return f"people/{study.voters.get(name=name).pk}"


def test_counts_that_hold_a_readers_blind_vote_are_withheld_whole_until_the_study_closes(study, batch, manager):
    vote_for(manager, study, MODELS, times=1)
    record = freeze(manager, study)
    # Undone since, which leaves no voted ballot. The same pair would be dealt again.
    study.votes.filter(voter__person=manager).update(retracted_at=timezone.now())
    Ballot.objects.update(state=Ballot.State.WITHDRAWN)
    page = text_of(manager, record)
    book = sheets(manager, f"{record}report.xlsx")
    assert "withheld until the study closes" in page
    assert "won against" not in page
    assert "Votes on each model" not in page
    assert not {"Head to head", "Coverage"} & book.keys()
    close_study(study, by=None)
    page = text_of(manager, record)
    assert "withheld" not in page
    assert "won against" in page
    assert "Votes on each model" in page


def test_undoing_an_import_leaves_its_voters_names_and_their_own_records(study, batch, admin):
    exclude_voter(study.voters.get(name="Ivo"), reason="Away", by=admin)
    own = freeze(admin, study, path_of(study, "Ines"))
    team = freeze(admin, study)
    before = [text_of(admin, f"{record}report.html") for record in (own, team)]
    undo_import(batch, by=admin)
    add_votes(study, admin, MODELS)
    run_jobs()
    assert [text_of(admin, f"{record}report.html") for record in (own, team)] == before
    share_page = signed_in(admin).get("/studies/demo/team/share/").text
    assert own in share_page
    assert "included" not in share_page
    for path in ("team/", "people/", "team/participation/"):
        assert "Ivo" not in text_of(admin, path)


def test_a_member_is_not_shown_the_records_of_undone_voters(study, batch, admin, member):
    own = freeze(admin, study, path_of(study, "Ines"))
    undo_import(batch, by=admin)
    assert "Ines" not in text_of(member, "team/share/")
    assert signed_in(member).get(f"/studies/demo/{own}").status_code == 403
    assert [voter.name for voter in study.voters.all()] == ["Ines"]  # No record names the others.


def test_anonymising_reaches_a_record_of_an_import_that_was_undone(study, batch, admin, member, colleague):
    record = freeze(admin, study)
    link_voter(study.voters.get(name="Ines"), member, by=admin)
    undo_import(batch, by=admin)
    anonymise(member, by=admin)
    anonymise(colleague, by=admin)
    shown = text_of(admin, record) + str(sheets(admin, f"{record}report.xlsx"))
    assert [name for name in ("Ines", "Ivo", "member@", "colleague@") if name in shown] == ["Ivo"]


def test_linking_a_voter_keeps_their_record_in_reach_and_lists_nobody_twice(study, batch, admin, member, colleague):
    own = freeze(admin, study, path_of(study, "Ines"))
    team = freeze(admin, study)
    before = sheets(admin, f"{team}report.xlsx")
    link_voter(study.voters.get(name="Ines"), member, by=admin)
    run_jobs()
    assert sheets(admin, f"{team}report.xlsx") == before
    share_page = signed_in(member).get(f"/studies/demo/people/{member.voters.get().pk}/share/").text
    assert own in share_page
    assert "Frozen as Ines" in share_page
    assert "6 votes used" in text_of(member, own)
    assert signed_in(colleague).get(f"/studies/demo/{own}").status_code == 403


def test_a_voter_who_is_linked_while_their_record_waits_gets_a_whole_one(study, batch, admin, member):
    voter = study.voters.get(name="Ines")
    record = request_freeze(study, voter, by=admin)
    link_voter(voter, member, by=admin)
    run_jobs()
    assert "6 votes used" in text_of(member, f"frozen/{record.pk}/")


def test_head_to_head_is_withheld_once_its_voters_turn_out_to_be_one_colleague(study, admin, member, colleague):
    import_votes(study, ["Ines", "Ivo"], IMPORTED)
    record = freeze(admin, study)
    assert "won against" in text_of(member, record)
    for name in ("Ines", "Ivo"):
        link_voter(study.voters.get(name=name), colleague, by=admin)
    assert "would show how one colleague voted" in text_of(member, record)


def test_a_model_that_is_imported_again_does_not_take_the_lead_from_itself(study, batch, admin):
    freeze(admin, study)
    undo_import(batch, by=admin)
    import_votes(study, ["Ines", "Ivo", "colleague@example.org"], IMPORTED)
    record = freeze(admin, study)
    assert "Alpha still leads" in text_of(admin, record)
    changes = sheets(admin, f"{record}report.xlsx")["Changes"][1:]
    assert [row[:4] for row in changes] == [["Alpha", 1, 1, 0], ["Beta", 2, 2, 0], ["Gamma", 3, 3, 0]]


def test_a_new_model_that_takes_a_renamed_ones_name_is_told_from_it(study, batch, admin):
    freeze(admin, study)
    save_as(study.contestants.get(name="Alpha"), "Old Alpha")
    import_votes(study, ["Jo", "Jim", "Jan", "Jay"], ["Alpha", "Old Alpha", "Beta"])
    run_jobs()
    assert "Alpha has taken the lead from Old Alpha" in text_of(admin, "team/share/")


def test_what_changed_names_no_leader_in_a_dead_heat(study, admin):
    import_votes(study, ["Ines"], ["Alpha", "Beta"])
    freeze(admin, study)
    import_votes(study, ["Ivo"], ["Beta", "Alpha"])
    assert "Alpha led then, and now no model is ahead" in text_of(admin, freeze(admin, study))
    import_votes(study, ["Jo"], ["Beta", "Alpha"])
    assert "Beta has pulled ahead" in text_of(admin, freeze(admin, study))


def test_records_of_one_day_have_file_names_and_titles_of_their_own(study, batch, admin):
    client = signed_in(admin)
    names = set()
    for record in (freeze(admin, study), freeze(admin, study)):
        address = f"/studies/demo/{record}"
        names.add(client.get(address).text.split("title>")[1])
        names |= {client.get(f"{address}report.{kind}")["Content-Disposition"] for kind in ("html", "xlsx")}
    assert len(names) == 6
