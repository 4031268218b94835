import gzip
from datetime import timedelta

import pytest
from django.utils import timezone

from exchange.importing.uploads import files, processing
from exchange.models import Chunk, Upload
from exchange.readers import limits
from jobs.leases import Run
from jobs.models import Job
from rankings.boards import Results
from scenes.making import MODELS, add_answers, make_study, next_ballot, run_jobs, signed_in, vote_for
from studies.totals import study_totals
from tests.exchange.files import exported, file, records
from voting.ballots.casting import cast_vote
from voting.models import Vote
from voting.voters import voter_for

ANSWERS = "prompt,model,answer\nHello?,x,Hi.\nHello?,y,Good day.\n"
SETUP = "/studies/demo/setup"


@pytest.fixture
def empty(db):
    return make_study(prompts=0)


@pytest.fixture
def browser(admin):
    return signed_in(admin)


def send(browser, *uploads, **fields):
    return browser.post(f"{SETUP}/upload/", {"uploads": list(uploads), **fields}, follow=True)


def press(browser, page, button="again", **changes):
    """Send the preview's form as it is shown, with these changes."""
    shown = {field.html_name: field.value() or "" for form in page.context["files"] for field in form}
    changes = {name.replace("_", "-"): value for name, value in changes.items()}
    return browser.post(page.request["PATH_INFO"], shown | changes | {button: ""}, follow=True)


def test_nothing_is_imported_until_the_preview_is_confirmed(browser, empty):
    page = send(browser, file("answers.csv", ANSWERS + "Bye?,x,\n"), text="Pasted?\r\nAnd another?")
    for words in ("This adds 4 prompts, 3 answers, 2 models.", "CSV, a row per answer", "Good day.", "row 4"):
        assert words in page.text
    assert not empty.prompts.exists()
    assert "Added 4 prompts, 3 answers, 2 models." in press(browser, page, "confirm").text
    assert not Chunk.objects.exists()
    assert "Nothing is new" in send(browser, file("again.csv", ANSWERS)).text


def test_files_that_are_not_understood_are_shown_and_can_be_mapped(browser, empty):
    page = send(
        browser, file("odd.csv", "Spalte;Wer;Was\nHallo?;x;Tag.\n"), file("unnamed.csv", "prompt,answer\nA?,B.")
    )
    for words in ("cannot be imported yet", "Hallo?", "Which model wrote these answers?"):
        assert words in page.text
    page = press(browser, page, f0_c0="prompt", f0_c1="model", f0_c2="answer", f1_model="y")
    press(browser, page, "confirm")
    assert [(row["model"], row["answer"]) for row in records(exported(empty, "answers"))] == [
        ("x", "Tag."),
        ("y", "B."),
    ]


def test_the_preview_names_a_guessed_encoding_and_takes_another(browser, empty):
    page = send(browser, file("a.csv", "prompt\nGrüße aus München\n".encode("mac-roman")))
    assert "choose another encoding below" in page.text
    assert "Read as <strong>" in page.text
    page = press(browser, page, f0_encoding="mac-roman")
    assert "Read as <strong>Western European (Mac)" in page.text
    assert page.text.count('name="f0-encoding"') == 1
    press(browser, page, "confirm")
    assert empty.prompts.get().turns == ["Grüße aus München"]


def test_a_file_that_does_not_decode_is_offered_the_encodings(browser, empty):
    page = send(browser, file("a.csv", "BMW ou Citroën?\n".encode("cp1252")))
    assert "choose its encoding below" in page.text
    assert page.context["files"][0].asks_encoding
    assert "This adds 1 prompt." in press(browser, page, f0_encoding="cp1252").text


def test_pasted_text_needs_no_detection(browser, empty):
    assert "This adds 2 prompts." in send(browser, text="BMW or Audi?\n\x1b[31mRed?\x1b[0m").text


def test_a_remedy_is_worded_for_the_page_and_the_files_own_words_stay(browser, empty):
    error = send(browser, file("a (--model).csv", "prompt,answer\nA?,B.")).context["report"]["error"]
    assert error == "a (--model).csv: no model is named. Say below which model wrote the answers."


def test_a_preview_stored_without_codes_still_opens(browser, empty):
    page = send(browser, file("answers.csv", ANSWERS + "Bye?,x,\n"))
    report = Upload.objects.get().report
    del report["warning_codes"], report["files"][0]["encoding"], report["files"][0]["encoding_unclear"]
    Upload.objects.update(report=report)
    assert "row 4: the answer is empty." in browser.get(page.request["PATH_INFO"]).text


def test_a_change_is_previewed_before_it_is_imported(browser, empty):
    page = press(browser, send(browser, file("a.csv", ANSWERS)), "confirm", f0_c1="ignore", f0_c2="ignore")
    assert "This adds 1 prompt." in page.text
    assert not empty.prompts.exists()


def test_the_preview_asks_whose_votes_they_are(browser, empty):
    page = press(browser, send(browser, file("votes.csv", "model_a,model_b,winner\nx,y,tie\n")), "confirm")
    assert "The file does not say. Choose one." in page.text
    assert "Name the model" in press(browser, page, f0_whose="judge").text
    press(browser, press(browser, page, f0_whose="judge", f0_judge="Referee"), "confirm")
    assert list(Vote.objects.values_list("source", "voter__name")) == [("judge", "Referee")]


def test_a_large_upload_is_read_and_imported_by_jobs_that_may_run_twice(browser, empty, monkeypatch):
    monkeypatch.setattr(files, "SMALL_BYTES", 10)
    monkeypatch.setattr(files, "CHUNK_BYTES", 16)
    page = send(browser, file("answers.csv", ANSWERS))
    assert "Waiting for a worker" in page.text
    assert Chunk.objects.count() == 4
    run_jobs()
    assert "Importing your files" in press(browser, browser.get(page.request["PATH_INFO"]), "confirm").text
    stale = Upload.objects.get()
    run_jobs()
    processing.process_as_job(Run(Job()), str(stale.pk))
    assert "Added 1 prompt, 2 answers" in browser.get(page.request["PATH_INFO"], follow=True).text
    assert empty.batches.count() == 1


def test_an_upload_that_is_discarded_while_it_is_read_imports_nothing(browser, empty, monkeypatch):
    page, read = send(browser, file("answers.csv", ANSWERS)), processing.read_files
    monkeypatch.setattr(files, "SMALL_BYTES", 10)
    Upload.objects.update(is_large=True)
    press(browser, page, "confirm")
    monkeypatch.setattr(processing, "read_files", lambda *given: files.discard(Upload.objects.get()) and read(*given))
    run_jobs()
    assert not any(study_totals(empty).values())


def test_forgotten_uploads_are_swept_away(browser, empty):
    page = send(browser, file("answers.csv", ANSWERS))
    Upload.objects.update(created_at=timezone.now() - timedelta(hours=25))
    run_jobs()
    assert not Chunk.objects.exists()
    assert "Send the files again" in browser.get(page.request["PATH_INFO"], follow=True).text


def test_a_file_past_a_limit_is_refused_by_name(browser, empty, monkeypatch):
    monkeypatch.setattr(limits, "IMPORT_ROWS", 100)
    page = send(browser, file("many.csv.gz", gzip.compress(b"prompt\n" + b"Hello?\n" * 101)))
    assert "many.csv.gz" in page.context["report"]["error"]
    assert "limit" in page.context["report"]["error"]
    assert 'name="confirm"' not in page.text


def undo(browser, batch):
    return browser.post(f"{SETUP}/imports/{batch.pk}/undo/", follow=True).text


def test_an_import_is_undone_with_its_own_votes_and_any_open_or_skipped_ballots(browser, study, member):
    before = study_totals(study)
    votes = "voter,prompt,model_a,model_b,winner\nAnn,Hello?,x,y,tie\n"
    press(browser, send(browser, file("a.csv", ANSWERS), file("v.csv", votes)), "confirm")
    while ballot := next_ballot(member, study):
        cast_vote(ballot, "skip")
    assert "Removed 1 prompt, 2 answers, 2 models, 1 vote." in undo(browser, study.batches.first())
    assert study_totals(study) == before
    assert not study.voters.filter(name="Ann").exists()


def test_an_import_stays_once_it_is_voted_on_or_built_on(browser, study, member):
    first = study.batches.get()
    add_answers(study, range(4), ["Latecomer"])
    assert "Undo “answers” first" in undo(browser, first)
    undo(browser, study.batches.first())
    vote_for(member, study, MODELS, times=1)
    assert "It has been voted on" in undo(browser, first)
    assert study_totals(study) == {"prompts": 4, "answers": 12, "models": 3, "votes": 1}


def test_an_imported_voter_is_linked_to_a_member_and_unlinked_again(browser, study, member):
    press(browser, send(browser, file("v.csv", "voter,model_a,model_b,winner\nAnn,x,y,model_a\n")), "confirm")
    address = f"{SETUP}/imported-voters/{study.voters.get(name='Ann').pk}/"
    assert "Nobody here has" in browser.post(address, {"email": "nobody@example.org"}, follow=True).text
    for fields, votes, name in (({"email": member.email}, 1, member.email), ({"unlink": ""}, 0, "Ann")):
        browser.post(address, fields)
        run_jobs()
        assert Results(study).of(voter_for(member, study)).votes == votes
        assert records(exported(study, "votes"))[0]["voter"] == name


def test_prompts_are_found_by_their_words(browser, study):
    press(browser, send(browser, text="Grüße aus Köln\nSomething <b>else</b>"), "confirm")
    found = browser.get(f"{SETUP}/prompts/", {"q": "köln"})
    assert [prompt.turns for prompt, _ in found.context["rows"]] == [["Grüße aus Köln"]]
    assert "&lt;b&gt;else" in browser.get(f"{SETUP}/prompts/", {"lacking": "on"}).text
