"""Results after prompts are retired, corrected or erased, and with files and tool calls."""

import pytest
from django.core.files.base import ContentFile
from django.utils import timezone

from exchange.importing.storing.bundles import store_bundle
from exchange.readers.records import Bundle, PromptRow
from rankings.boards import Results
from rankings.topics.placements import topic_sizes, unsorted_prompts, with_topics
from reports.sharing.records import FrozenResults, request_freeze
from reports.team.participation import participation_report
from scenes.making import MODELS, Api, make_study, run_jobs, signed_in, vote_for
from studies.files.attaching import set_files
from studies.files.staging import stage_file
from studies.models import Reply
from studies.revisions import mark_changed, update_dealable_prompts
from tests.rankings.test_topics import CODE, REFUNDS
from voting.visibility import Viewer


@pytest.fixture
def study(member):
    study = make_study(prompts=3, models=MODELS[:2])
    vote_for(member, study, MODELS, times=3)
    return study


def pair_page(study, reader):
    one, other = study.contestants.all()
    return signed_in(reader).get(f"/studies/demo/team/head-to-head/{one.pk}/{other.pk}/").text


def correct(prompt):
    prompt.study.prompts.filter(pk=prompt.pk).update(retired_at=timezone.now())
    return prompt.study.prompts.create(turns=["Corrected"], previous_version=prompt)


def test_retiring_correcting_and_erasing_change_no_ranking(study, admin):
    study.prompts.update(topic=study.topics.create(name="Law"))
    run_jobs()
    before = Api(admin).get("/studies/demo/rankings/team").json()["ranking"]
    corrected, retired, erased = study.prompts.order_by("pk")
    correct(corrected)
    study.prompts.filter(pk=retired.pk).update(retired_at=timezone.now())
    study.prompts.filter(pk=erased.pk).update(turns=[], digest="", erased_at=timezone.now())
    Reply.objects.filter(answer__prompt=erased).update(text="")
    update_dealable_prompts(study.pk)
    mark_changed(study.pk)
    run_jobs()
    assert Api(admin).get("/studies/demo/rankings/team").json()["ranking"] == before
    page = pair_page(study, admin)
    assert page.count("Prompt retired or edited since") == 2
    assert "This prompt has been erased." in page
    for path in ("team/", "team/participation/", "setup/topics/", "setup/topics/groups/", "plan/"):
        assert signed_in(admin).get(f"/studies/demo/{path}").status_code == 200, path


def test_a_topic_without_prompts_in_use_is_not_short_of_votes_but_a_record_keeps_its_day(study, admin):
    study.prompts.update(topic=study.topics.create(name="Law"))
    mark_changed(study.pk)
    record = request_freeze(study, None, by=admin)
    run_jobs()
    study.prompts.update(retired_at=timezone.now())
    record.refresh_from_db()
    viewer = Viewer(study, admin)
    assert participation_report(Results(study), viewer)["topics"] is None
    assert participation_report(FrozenResults(study, record), viewer)["topics"].lacking


def test_undo_does_not_promise_a_pair_whose_prompt_has_gone(study, member):
    last = study.votes.order_by("pk").last()
    correct(last.prompt)
    update_dealable_prompts(study.pk)
    page = signed_in(member).post(f"/ballots/{last.ballot_id}/undo/", follow=True)
    assert "taken out of the study" in page.text


def test_found_topics_outlast_corrections_and_a_later_discovery_once_given(admin, member):
    study = make_study(prompts=0)

    def add(texts):
        store_bundle(study, Bundle(prompts=[PromptRow(turns=(text,)) for text in texts]), name="prompts")
        run_jobs()

    add(REFUNDS + CODE)
    found = topic_sizes(study)
    for prompt in list(study.prompts.all()):
        correct(prompt)
    run_jobs()
    assert topic_sizes(study) == found
    stopped, _ = found[0]
    study.voters.create(person=member, kind="member").stopped_topics.create(topic=stopped)
    held = set(with_topics(study).filter(topic_pk=stopped.pk))
    add([f"Bake a dinner recipe with {number} ingredients" for number in range(20)])
    assert study.topics.filter(name="Food").exists()
    assert set(with_topics(study).filter(topic_pk=stopped.pk)) == held


def test_prompts_that_are_files_alone_are_lumped_with_no_topic(admin):
    study = make_study(prompts=0)
    for text in REFUNDS + CODE:
        study.prompts.create(turns=[text])
    for _ in range(20):
        study.prompts.create(turns=[""], has_files=True)
    run_jobs()
    run_jobs()
    assert [size for _, size in topic_sizes(study)] == [len(REFUNDS), len(CODE)]
    assert not unsorted_prompts().exists()


def test_files_are_shown_with_the_prompt_and_tool_calls_with_the_answers(study, admin, manager, member):
    prompt = study.prompts.first()
    set_files(prompt, 1, [stage_file(ContentFile(b"Clause nine", name="lease.txt"), study=study, by=admin)])
    Reply.objects.filter(answer__prompt=prompt).update(text="", tool_calls=[{"name": "find_case", "arguments": "{}"}])
    run_jobs()

    def shown(reader):
        page = pair_page(study, reader)
        return "Clause nine" in page, "find_case" in page

    assert shown(admin) == (True, True)
    assert shown(manager) == (True, False)
    study.votes.update(reasons=["tone"])
    assert shown(manager) == (False, False)
    study.prompts.filter(pk=prompt.pk).update(is_private=True, is_dealable=False, author=member)
    assert shown(admin) == (False, False)
