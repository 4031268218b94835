"""Palate's own exports, imported into another study."""

import io

import pytest
from django.core.management import call_command
from django.core.management.base import CommandError
from django.urls import reverse

from accounts.models import AuditEvent
from exchange.importing.storing.bundles import store_bundle
from exchange.rank import rank_file
from exchange.readers.problems import ReadError
from exchange.readers.records import Bundle, VoteRow, Winner
from exchange.readers.votelog import read_vote_log
from rankings.boards import Results
from reports.team.excluding import exclude_voter
from scenes.making import MODELS, Api, make_study, run_jobs, signed_in, vote_for
from studies.models import Study
from tests.exchange.files import exported, file, import_files

FORMATS = ("csv", "xlsx", "jsonl")
EXCLUDED = "colleague@example.org"


@pytest.fixture
def first(admin, member, colleague):
    """The excluded colleague's votes would turn the ranking round."""
    study = make_study("first")
    vote_for(member, study, MODELS, times=3)
    vote_for(colleague, study, MODELS[::-1], times=9)
    exclude_voter(study.voters.get(person=colleague), reason="A test", by=admin)
    run_jobs()
    return study


@pytest.fixture
def save(first, tmp_path):
    def save_export(kind, format="csv"):
        path = tmp_path / f"{kind}.{format}"
        path.write_bytes(exported(first, kind, format))
        return path

    return save_export


def excluded_in(slug):
    return list(Study.objects.get(slug=slug).voters.exclude(excluded_at=None).values_list("name", flat=True))


def ratings_in(slug):
    run_jobs()
    ranking = Results(Study.objects.get(slug=slug)).team().ranking
    return {entry.contestant.name: entry.rating for entry in ranking}


@pytest.mark.parametrize("format", FORMATS)
def test_with_its_exclusions_kept_a_study_has_the_same_ranking(save, format):
    result = import_files("second", save("votes", format), "--keep-exclusions")
    assert (result["excluded"], result["warnings"]) == (1, [])
    assert excluded_in("second") == [EXCLUDED]
    assert ratings_in("second") == pytest.approx(ratings_in("first"), abs=0.02)
    assert AuditEvent.objects.filter(action="voter excluded", detail__endswith="of second").count() == 1


@pytest.mark.parametrize("kind", ["votes", "battles", "pairs"])
def test_the_command_says_who_now_counts_and_a_second_run_can_exclude_them(save, kind):
    path = save(kind, "jsonl")
    [warning] = import_files("second", path)["warnings"]
    assert f"counts in this study: {EXCLUDED}" in warning
    assert "--keep-exclusions" in warning
    assert excluded_in("second") == []

    again = import_files("second", path, "--keep-exclusions")
    assert (again["excluded"], again["added"]["votes"]) == (1, 0)
    assert excluded_in("second") == [EXCLUDED]
    assert Study.objects.get(slug="second").batches.count() == 1
    assert import_files("second", path, "--keep-exclusions")["excluded"] == 0


def test_an_export_changes_nothing_in_its_own_study(save):
    for flags in ([], ["--keep-exclusions"]):
        result = import_files("first", save("votes"), *flags)
        assert (result["excluded"], result["added"]["votes"]) == (0, 0)
        assert not any("excluded" in warning for warning in result["warnings"])


def test_a_dry_run_names_what_does_not_travel(save):
    out = io.StringIO()
    paths = [save(kind) for kind in ("votes", "answers")]
    call_command("import", *paths, "--study", "second", "--dry-run", "--keep-exclusions", stdout=out)
    for words in ("the profile of a prompted variant", "token counts", "It excludes 1 voter from the team’s result."):
        assert words in out.getvalue()
    assert not Study.objects.filter(slug="second").exists()


def test_verdicts_on_a_dimension_bring_a_warning_that_profiles_stay_behind(first, save):
    verdict = VoteRow(*MODELS[:2], Winner.MODEL_A, "v", "", voter="Judge", by_judge=True, dimension="Length: concise")
    store_bundle(first, Bundle(votes=[verdict]), name="verdicts")
    [warning] = import_files("second", save("votes"), "--keep-exclusions")["warnings"]
    assert "a prompted variant’s profile does not" in warning


def test_the_page_names_what_does_not_travel_and_offers_to_keep_the_exclusions(first, admin):
    make_study("second", prompts=0)
    client = signed_in(admin)
    uploads = [file(f"{kind}.csv", exported(first, kind, "csv")) for kind in ("votes", "rankings")]
    preview = client.post(reverse("upload", args=["second"]), {"uploads": uploads}).url
    page = client.get(preview).text
    for words in ("The profile of a prompted variant", "Keep the exclusions", "left out, because it holds rankings"):
        assert words in page

    choices = {"f0-keep_exclusions": "on"}
    page = client.post(preview, choices, follow=True).text
    assert "It excludes 1 voter" in page
    assert "counts in this study" not in page
    client.post(preview, choices | {"confirm": ""})
    assert excluded_in("second") == [EXCLUDED]


def test_the_api_names_what_does_not_travel_and_offers_to_keep_the_exclusions(first, admin):
    make_study("second", prompts=0)
    client = Api(admin).client

    def send(**fields):
        votes = file("votes.csv", exported(first, "votes", "csv"))
        return client.post("/api/v1/studies/second/imports", {"files": [votes], **fields}).json()

    preview = send(dry_run=True)
    assert preview["warning_codes"] == ["exclusions_dropped"]
    assert "keep_exclusions" in preview["warnings"][0]
    assert preview["files"][0]["excluded_voters"] == 1
    assert "the profile of a prompted variant" in preview["files"][0]["left_behind"]
    assert send(keep_exclusions=True)["excluded"] == 1
    assert excluded_in("second") == [EXCLUDED]


@pytest.mark.parametrize("format", FORMATS)
def test_a_rankings_file_among_others_is_left_out_with_a_note(save, format):
    paths = [save(kind, format) for kind in ("rankings", "prompts", "answers", "votes")]
    result = import_files("second", *paths, "--keep-exclusions")
    assert result["votes"] == 12
    [note] = result["warnings"]
    assert note == f"rankings.{format}: left out, because it holds rankings, which Palate works out from votes."


def test_a_rankings_file_alone_is_refused_with_what_to_send(save):
    with pytest.raises(CommandError, match=r"it holds rankings.*Send the export of votes instead"):
        import_files("second", save("rankings"))


def test_a_frozen_workbook_gives_its_votes_and_keeps_its_exclusions(first, admin, tmp_path):
    client = signed_in(admin)
    client.post("/studies/first/team/share/freeze/")
    run_jobs()
    book = tmp_path / "report.xlsx"
    book.write_bytes(client.get(f"/studies/first/frozen/{first.frozen_reports.get().pk}/report.xlsx").content)

    import_files("second", book, "--keep-exclusions")
    run_jobs()

    second = Study.objects.get(slug="second")
    assert second.voters.exclude(excluded_at=None).count() == len(read_vote_log(book).excluded) == 1
    assert Results(second).team().votes == Results(first).team().votes < second.votes.count()
    in_the_report = Api(admin).get("/studies/first/rankings/team").json()
    for figure in ("elo", "bradley_terry"):
        assert rank_file(book)["team"][figure] == pytest.approx(in_the_report[figure], abs=0.01)


def test_a_reports_workbook_is_left_out_whole_and_never_ranked(first, admin, member, save, tmp_path):
    client = signed_in(admin)
    voter = first.voters.get(person=member)
    book = tmp_path / "report.xlsx"
    for report in ("team/share", f"people/{voter.pk}/share"):
        book.write_bytes(client.get(f"/studies/first/{report}/report.xlsx").content)
        result = import_files("second", book, save("votes"), "--keep-exclusions", "--dry-run")
        [note] = result["warnings"]
        assert note == "report.xlsx: left out, because it is a report, which Palate works out from votes."
        with pytest.raises(CommandError, match=r"it is a report.*Send the export of votes instead"):
            import_files("second", book)
        with pytest.raises(ReadError, match=r"is a report.*Rank the export of votes instead"):
            rank_file(book)


def test_another_tools_column_of_that_name_excludes_nobody(db, tmp_path):
    path = tmp_path / "survey.csv"
    path.write_text("voter,model_a,model_b,winner,excluded\nann,x,y,model_a,true\n")
    assert import_files("second", path, "--keep-exclusions")["excluded"] == 0
    assert rank_file(path)["team"]["votes"] == 1


def test_an_export_is_still_known_after_its_headings_were_retyped(db, tmp_path):
    path = tmp_path / "votes.csv"
    path.write_text("Ballot ID,Voter,Source,Model A,Model B,Winner,Excluded\n1,ann,person,x,y,model_a,TRUE\n")
    assert import_files("second", path, "--keep-exclusions")["excluded"] == 1
