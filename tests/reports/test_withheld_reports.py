"""The floors, the exports and the audit log of a study that withholds personal reports."""

import json
from datetime import timedelta
from io import StringIO

import pytest
from django.core.management import call_command
from django.core.management.base import CommandError
from django.db.models import F

from accounts.models import AuditEvent
from rankings.boards import Results
from rankings.parts import DIFFERING, DIVERGENCE
from reports.sharing.records import request_freeze
from scenes.making import MODELS, Api, make_person, make_study, run_jobs, signed_in
from studies.models import Study
from tests.rankings.scenes import add_group, add_votes, sheets, text_of
from voting.consent import choose_sharing


def voters_in(lines):
    return {json.loads(line)["voter"] for line in lines.splitlines()}


def test_a_group_needs_five_voters_even_if_all_of_them_share(admin):
    study = make_study(personal_reports="opt_in")
    add_group(study, "Sales", 5, MODELS)
    legal, lawyers = add_group(study, "Legal", 4, MODELS[::-1])
    for lawyer in lawyers:
        choose_sharing(lawyer, study, is_shared=True)
    newcomer = make_person("newcomer", group=legal)
    run_jobs()

    def prediction():
        return Api(newcomer).get("/studies/demo/rankings/me").json()["predicted_from"]

    assert Api(admin).get("/studies/demo/rankings/team", group="Sales").json()["votes"] == 60
    refused = Api(admin).get("/studies/demo/rankings/team", group="Legal")
    assert (refused.status_code, "needs 5 voters" in refused.json()["detail"]) == (403, True)
    assert "kept back" in text_of(admin, f"team/?group={legal.pk}")
    assert prediction() is None

    add_votes(study, make_person("fifth", group=legal), MODELS[::-1])
    for lawyer in lawyers:
        choose_sharing(lawyer, study, is_shared=False)
    run_jobs()
    assert Api(admin).get("/studies/demo/rankings/team", group="Legal").json()["votes"] == 60
    assert prediction() == "group"


def test_a_team_of_one_has_no_result_but_that_persons_own(admin, member, colleague):
    study = make_study()
    add_votes(study, member, MODELS)
    record = request_freeze(study, None, by=admin)
    run_jobs()
    Study.objects.update(personal_reports="private")

    team = Api(admin).get("/studies/demo/rankings/team").json()
    assert (team["votes"], team["ranking"], "second voter" in team["summary"]) == (12, [], True)
    assert Api(admin).get("/studies/demo/exports/rankings").getvalue() == b""
    assert "once a second person has voted" in text_of(admin, "team/")
    assert not any(model in text_of(admin, "team/") for model in MODELS)
    assert sheets(admin, f"frozen/{record.pk}/report.xlsx").get("Ranking", [])[1:] == []
    assert Api(member).get("/studies/demo/rankings/me").json()["ranking"][0]["model"] == MODELS[0]

    add_votes(study, colleague, MODELS)
    run_jobs()
    assert Api(admin).get("/studies/demo/rankings/team").json()["ranking"][0]["model"] == MODELS[0]


def test_how_far_people_differ_is_told_only_of_five_or_more(db):
    study = make_study()
    add_group(study, "Sales", 4, MODELS, count=30)

    def people_summed_up(setting):
        run_jobs()
        study.personal_reports = setting
        return [Results(study).team_part(part).people for part in (DIFFERING, DIVERGENCE)]

    assert (people_summed_up("managers"), people_summed_up("private")) == ([4, 4], [0, 0])
    add_votes(study, make_person("fifth"), MODELS, count=30)
    assert people_summed_up("private") == [5, 5]


@pytest.fixture
def one_shares(member, colleague, admin):
    study = make_study(personal_reports="opt_in")
    for person in (member, colleague, admin):
        add_votes(study, person, MODELS)
    choose_sharing(colleague, study, is_shared=True)
    run_jobs()
    return study


def test_an_export_leaves_out_withheld_people_and_says_so(one_shares, admin, colleague):
    reply = Api(admin).get("/studies/demo/exports/votes")
    assert voters_in(reply.getvalue()) == {admin.email, colleague.email}
    assert "demo-votes-partial.jsonl" in reply["Content-Disposition"]
    assert reply["Palate-Omitted"] in text_of(admin, "export/")
    assert "Palate-Omitted" not in Api(admin).get("/studies/demo/exports/prompts")


@pytest.mark.parametrize(("kind", "of_the_team"), [("votes", set()), ("rankings", {None})])
def test_so_does_the_command(one_shares, colleague, tmp_path, kind, of_the_team):
    said = StringIO()
    call_command("export", kind, "--study", "demo", "--out", str(tmp_path / "out.jsonl"), stderr=said)
    assert voters_in((tmp_path / "out.jsonl").read_text()) == {colleague.email} | of_the_team
    assert f"Leaves out the {kind} of people whose reports are private" in said.getvalue()


def test_win_rates_are_refused_where_the_export_would_leave_one_persons_votes(one_shares, admin):
    choose_sharing(admin, one_shares, is_shared=True)
    assert Api(admin).get("/studies/demo/win-rates").status_code == 409
    with pytest.raises(CommandError, match="votes of one person"):
        call_command("winrate", "--study", "demo", "--baseline", MODELS[0])


def test_a_frozen_report_closes_when_its_person_opts_out(one_shares, admin, colleague):
    own = request_freeze(one_shares, colleague.voters.get(), by=admin)
    team = request_freeze(one_shares, None, by=admin)
    run_jobs()

    def shown():
        listed = {row[1] for row in sheets(admin, f"frozen/{team.pk}/report.xlsx")["Votes"][1:]}
        return signed_in(admin).get(f"/studies/demo/frozen/{own.pk}/").status_code, listed

    assert shown() == (200, {admin.email, colleague.email})
    choose_sharing(colleague, one_shares, is_shared=False)
    assert shown() == (403, {admin.email})


def test_recommendations_list_only_those_whose_reports_may_be_read(one_shares, admin, colleague):
    listed = Api(admin).get("/studies/demo/recommendations").json()["items"]
    assert {item["email"] for item in listed} == {admin.email, colleague.email}


def openings():
    return list(AuditEvent.objects.filter(action="report opened").values_list("actor", "person"))


@pytest.mark.parametrize(
    "path",
    [
        "/studies/demo/people/{voter}/",
        "/studies/demo/people/{voter}/share/",
        "/studies/demo/people/{voter}/share/whole/",
        "/studies/demo/people/{voter}/share/report.xlsx",
        "/studies/demo/frozen/{record}/",
        "/api/v1/studies/demo/reports/member@example.org",
        "/api/v1/studies/demo/recommendations?email=member@example.org",
    ],
)
def test_opening_someone_elses_report_is_audited_once_a_visit(study, member, colleague, manager, path):
    voter = add_votes(study, member, MODELS)
    address = path.format(voter=voter.pk, record=request_freeze(study, voter, by=member).pk)
    run_jobs()

    def fetch(person):
        return (Api(person).client if path.startswith("/api/") else signed_in(person)).get(address)

    fetch(member)
    fetch(colleague)
    assert openings() == []
    assert [fetch(manager).status_code, fetch(manager).status_code] == [200, 200]
    assert openings() == [(manager.pk, member.pk)]
    AuditEvent.objects.update(at=F("at") - timedelta(hours=1))
    fetch(manager)
    assert openings() == [(manager.pk, member.pk)] * 2
