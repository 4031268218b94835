import io
import re
import zipfile

import pytest
from django.utils import timezone

from accounts.leavers import anonymise
from accounts.models import AuditEvent
from jobs.models import Job
from reports.sharing import records
from reports.team.excluding import exclude_voter
from scenes.making import MODELS, make_study, run_jobs, signed_in, vote_for
from studies.contestants import set_retired
from studies.models import Study
from studies.revisions import mark_changed
from tests.rankings.scenes import add_group, add_votes, sheets, text_of
from tests.reports.sharing.scenes import freeze


@pytest.fixture
def camps(study):
    people = add_group(study, "Sales", 4, MODELS, count=24)[1] + add_group(study, "Ops", 3, MODELS[::-1], count=24)[1]
    run_jobs()
    return people


def test_a_frozen_report_survives_new_votes_renames_retirement_and_exclusion(study, camps, admin):
    exclude_voter(camps[0].voters.get(), reason="Away", by=admin)
    path = freeze(admin, study)
    page, book = text_of(admin, path + "report.html"), sheets(admin, path + "report.xlsx")
    assert all(words in page for words in ("144 votes used and 24 excluded", "Who gets which", "Head to head"))
    assert [row[-1] for row in book["Votes"][1:]].count("No") == 24

    add_group(study, "Legal", 2, MODELS[::-1])
    study.votes.filter(voter__person=camps[1]).delete()
    exclude_voter(camps[2].voters.get(), reason="Away", by=admin)
    set_retired(study.contestants.get(name=MODELS[0]), True)
    study.contestants.filter(name=MODELS[1]).update(name="Renamed")
    Study.objects.update(name="Another name", target_votes=3)
    run_jobs()
    assert text_of(admin, path + "report.html") == page
    assert sheets(admin, path + "report.xlsx") == book


def test_anonymising_a_leaver_reaches_frozen_reports(study, camps, admin):
    leaver, email = camps[0], camps[0].email
    paths = [freeze(admin, study), freeze(admin, study, f"people/{leaver.voters.get().pk}")]
    assert all(email in text_of(admin, path) for path in paths)
    anonymise(leaver, by=admin)
    for path in paths:
        assert ("Former colleague" in text_of(admin, path), email in text_of(admin, path)) == (True, False)
        assert email not in str(sheets(admin, path + "report.xlsx"))


def test_a_report_says_what_changed_since_the_last_frozen_one(study, camps, manager):
    freeze(manager, study)
    assert "Nothing has changed" in text_of(manager, "team/share/")
    add_group(study, "Legal", 8, MODELS[::-1])
    study.votes.filter(pk=study.votes.first().pk).update(retracted_at=timezone.now())
    mark_changed(study.pk)
    run_jobs()
    assert f"{MODELS[2]} has taken the lead from {MODELS[0]}" in text_of(manager, "team/share/")
    assert "263 votes, against 168 then: 96 came in, and 1 dropped out" in text_of(manager, freeze(manager, study))


def test_a_members_copy_names_no_colleague_and_nothing_of_their_blind_ballots(study, camps, member, manager):
    vote_for(member, study, MODELS, times=2)
    for path in (freeze(manager, study), "team/share/"):
        book = sheets(member, path + "report.xlsx")
        assert not re.search(r"(sales|ops)-\d", text_of(member, path + "report.html") + str(book))
        assert "The decision" in book
    book = sheets(member, freeze(member, study, f"people/{member.voters.get().pk}") + "report.xlsx")
    assert [row[1:4] for row in book["Votes"][1:]] == [[member.email, "Hidden", "Hidden"]] * 2
    assert {row[7] for row in book["Ranking"][1:]} == {"Hidden"}


def test_the_html_file_needs_nothing_else_and_each_download_is_logged(study, camps, manager):
    for path in ("team", f"people/{camps[0].voters.get().pk}"):
        reply = signed_in(manager).get(f"/studies/demo/{path}/share/report.html")
        assert reply["Content-Disposition"].startswith("attachment")
        assert "--accent" in reply.text
        assert not re.search(r"<(script|link|img|form|iframe)|(href|src|action)=|url\(|@import", reply.text)
    assert [event.person for event in AuditEvent.objects.filter(action="exported").order_by("pk")] == [None, camps[0]]


def test_no_cell_of_a_workbook_becomes_a_formula_or_a_link(manager):
    names = ("=1+1", "{=SUM(A1)}", "<r><t>x</t></r>", "http://example.org/model")
    study = make_study(models=names)
    manager.name = "=HYPERLINK(A1)"
    manager.save()
    add_votes(study, manager, names)
    run_jobs()
    path = freeze(manager, study) + "report.xlsx"
    assert {row[0] for row in sheets(manager, path)["Ranking"][1:]} == set(names)
    with zipfile.ZipFile(io.BytesIO(signed_in(manager).get(f"/studies/demo/{path}").content)) as file:
        assert not any(re.search(rb"<f[ >]|<hyperlink", file.read(name)) for name in file.namelist())


def test_a_report_without_votes_downloads_but_cannot_be_frozen(study, manager):
    assert "nothing to freeze" in signed_in(manager).post("/studies/demo/team/share/freeze/", follow=True).text
    assert "No votes count" in text_of(manager, "team/share/report.html")
    assert list(sheets(manager, "team/share/report.xlsx")) == ["Summary", "Participation", "Coverage"]


def test_freezing_waits_for_a_worker_bears_a_double_click_and_a_failure_and_has_a_limit(study, manager, monkeypatch):
    add_votes(study, manager, MODELS)
    for _ in range(2):
        page = signed_in(manager).post("/studies/demo/team/share/freeze/", follow=True).text
    assert ("Freezing" in page, "No worker is running" in page) == (True, True)
    Job.objects.filter(kind="rankings.freeze").update(state="failed")
    assert "did not finish" in text_of(manager, "team/share/")
    assert "12 votes used" in text_of(manager, freeze(manager, study))
    monkeypatch.setattr(records, "FREEZES_A_DAY", 1)
    assert "Try again tomorrow" in signed_in(manager).post("/studies/demo/team/share/freeze/", follow=True).text
    assert study.frozen_reports.count() == 1
