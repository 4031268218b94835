"""Undoing an import that is too big for one transaction."""

from datetime import timedelta

import pytest
from django.core.exceptions import ValidationError
from django.urls import reverse
from django.utils import timezone

from exchange.importing.storing.bundles import store_bundle
from exchange.importing.storing.undoing import undo_import
from exchange.readers.problems import ReadError
from exchange.readers.records import AnswerRow, Bundle, PromptRow
from scenes.making import MODELS, Api, add_answers, make_study, next_ballot, run_jobs, signed_in, vote_for
from studies.models import Answer, Batch
from studies.totals import study_totals
from tests.turns import count_rows, crashing, short_turns
from tests.voting.ballots.scenes import vote_on_everything

pytestmark = pytest.mark.django_db(transaction=True)


@pytest.fixture
def half_undone(study):
    add_answers(study, range(4, 8), MODELS)
    with crashing(at_gap=2):
        undo_import(study.batches.first(), by=None)
    return study


def test_it_goes_in_many_transactions_and_leaves_the_study_as_it_was(study):
    before = count_rows()
    add_answers(study, range(8), [*MODELS, "Latecomer"])
    with short_turns() as gaps:
        undo_import(study.batches.first(), by=None)
    assert len(gaps) > 5
    assert count_rows() == before
    assert study.prompts.filter(is_dealable=True).count() == 4


def test_nothing_of_it_is_dealt_meanwhile(member):
    study = make_study(prompts=1, models=MODELS[:2])
    add_answers(study, [1], MODELS)
    kept = set(Answer.objects.values_list("pk", flat=True))
    # A new prompt, a new model, and an answer by a known model to a known prompt.
    add_answers(study, range(3), [*MODELS, "Latecomer"])
    with crashing():
        undo_import(study.batches.first(), by=None)
    ballots = vote_on_everything(member, study)
    assert len(ballots) == 1 + 3
    assert all({ballot.left_id, ballot.right_id} <= kept for ballot in ballots)


def test_votes_cast_meanwhile_stay_and_a_ballot_of_its_own_takes_none(member, colleague):
    study = make_study(prompts=0)
    add_answers(study, range(3), MODELS)
    doomed = study.batches.get()
    ballot = next_ballot(colleague, study)
    add_answers(study, range(3, 23), ["One", "Another"])

    def vote():
        assert Api(colleague).post(f"/ballots/{ballot.pk}/vote", choice="left").status_code == 404
        assert Api(member).post(f"/ballots/{next_ballot(member, study).pk}/vote", choice="tie").status_code == 200

    with short_turns(vote) as gaps:
        undo_import(doomed, by=None)
    assert study.batches.count() == 1
    assert study.votes.count() == len(gaps) > 3


def test_a_vote_on_it_keeps_all_of_it(member, study):
    vote_for(member, study, MODELS, times=1)
    before = count_rows()
    with short_turns(), pytest.raises(ValidationError, match="voted on"):
        undo_import(study.batches.first(), by=None)
    assert count_rows() == before
    assert next_ballot(member, study)


def test_a_job_finishes_it_after_a_crash(half_undone):
    run_jobs()
    assert half_undone.batches.count() == 2  # Its request may still be at work.
    Batch.objects.being_undone().update(undoing_at=timezone.now() - timedelta(minutes=2))
    run_jobs()
    assert half_undone.batches.count() == 1
    assert study_totals(half_undone) == {"prompts": 4, "answers": 12, "models": 3, "votes": 0}


def test_undoing_it_again_finishes_it_too(half_undone):
    undo_import(half_undone.batches.first(), by=None)
    assert Answer.objects.count() == 12


def test_meanwhile_nothing_is_imported_or_copied_and_the_list_says_why(admin, half_undone):
    answer = AnswerRow(PromptRow(turns=("Question 7?",)), MODELS[0], ("Again.",), "")
    with pytest.raises(ReadError, match="still being undone"):
        store_bundle(half_undone, Bundle(answers=[answer]), name="again")
    make_study("source", prompts=9)
    browser = signed_in(admin)
    reply = browser.post(reverse("copy_prompts", args=["demo"]), {"source": "source"}, follow=True)
    assert "still being undone" in reply.text
    assert "Being undone." in browser.get("/studies/demo/setup/imports/").text


def test_meanwhile_a_pasted_prompt_is_not_left_out_for_one_that_is_about_to_go(admin, half_undone):
    browser = signed_in(admin)
    page = "/studies/demo/setup/prompts/several/"
    typed = {"text": "Question 7?\nA new one?", "separator": "line"}
    typed["previewed"] = browser.post(page, typed).context["form"].stamp
    reply = browser.post(page, typed)
    assert "still being undone" in reply.text
    assert "A new one?" in reply.text
