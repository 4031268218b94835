import pytest

from accounts.models import AuditEvent
from exchange.importing.storing.bundles import store_bundle
from exchange.importing.storing.undoing import undo_import
from exchange.readers.records import Bundle, VoteRow, Winner
from judges.editing import add_judge, edit_judge, remove_judge
from judges.judging.comparisons import settle
from judges.judging.planning import Scope, plan_verdicts
from scenes.making import MODELS, Api, make_study, signed_in
from studies.head_start import head_start_name, set_head_start


@pytest.fixture
def judge(study):
    return add_judge(study, "Referee", "uploaded", by=None)


def import_verdict(study, name):
    verdict = VoteRow(*MODELS[:2], Winner.TIE, key=name, where="", voter=name, by_judge=True)
    store_bundle(study, Bundle(votes=[verdict]), name="verdicts")


def revision(study):
    study.refresh_from_db()
    return study.revision


def name_judge(admin, study, name):
    return Api(admin).patch(f"/studies/{study.slug}", head_start=name)


def test_a_script_names_one_judge_at_a_time_and_each_change_recomputes(admin, study, judge):
    import_verdict(study, "GPT-4")
    assert Api(admin).get(f"/studies/{study.slug}").json()["head_start"] is None
    start = revision(study)
    named = [name_judge(admin, study, name).json()["head_start"] for name in ("Referee", "gpt-4", "GPT-4", None)]
    assert named == ["Referee", "GPT-4", "GPT-4", None]
    assert revision(study) == start + 3
    assert AuditEvent.objects.filter(action="head start changed").count() == 3


def test_an_unknown_name_is_refused_with_the_known_ones(admin, study, judge):
    name_judge(admin, study, "Referee")
    assert "'Referee'" in name_judge(admin, study, "Umpire").json()["detail"]
    assert head_start_name(study) == "Referee"


def test_the_page_offers_this_studys_judges_alone(admin, study, judge):
    import_verdict(study, "<b>GPT-4")
    stranger = add_judge(make_study("other"), "Stranger", "uploaded", by=None)
    browser = signed_in(admin)
    address = f"/studies/{study.slug}/setup/head-start/"
    page = browser.get(address).text
    assert "Referee (no verdicts yet)" in page
    assert "&lt;b&gt;GPT-4 (1 verdict)" in page
    assert "Choose again" in browser.post(address, {"judge": stranger.voter_id}).text
    assert "Referee</strong> gives" in browser.post(address, {"judge": judge.voter_id}, follow=True).text
    browser.post(address, {"judge": ""})
    assert head_start_name(study) is None


def test_it_follows_a_renamed_judge_and_ends_with_a_removed_one(study, judge):
    import_verdict(study, "Referee")  # These outlive the judge.
    set_head_start(study, judge.voter_id, by=None)
    renamed = edit_judge(judge, "Umpire", by=None)
    assert head_start_name(study) == "Umpire"
    before = revision(study)
    remove_judge(renamed, by=None)
    assert head_start_name(study) is None
    assert revision(study) > before


def test_a_judge_goes_with_the_import_of_its_last_verdicts(admin, study):
    import_verdict(study, "Umpire")
    import_verdict(study, "GPT-4")
    name_judge(admin, study, "GPT-4")
    undo_import(study.batches.latest("pk"), by=admin)
    assert head_start_name(study) is None
    assert name_judge(admin, study, "GPT-4").status_code == 422
    assert name_judge(admin, study, "Umpire").status_code == 200


def test_its_verdicts_recompute_the_rankings_before_its_run_ends(study, judge):
    for answer in study.prompts.first().answers.all():
        judge.opinions.create(answer=answer, turns=0, value=answer.pk)
    first, second, _ = plan_verdicts(judge, Scope()).open
    before = revision(study)
    settle(judge, [first])
    assert revision(study) == before
    set_head_start(study, judge.voter_id, by=None)
    judge.voter.refresh_from_db()
    settle(judge, [second])
    assert revision(study) == before + 2
