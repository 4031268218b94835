import base64
import threading
from datetime import timedelta

import pytest
from django.core.files.base import ContentFile
from django.db import connection, transaction
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from accounts.leavers import anonymise
from jobs.leases import beat
from jobs.registry import Queue
from judges.editing import add_judge
from judges.judging.planning import judgeable_answers
from scenes.documents import CONTRACT, LETTER, PRIVATE_METADATA, SCANNED_PAGE, SENTENCES, pdf_of, picture_with_exif
from scenes.making import MODELS, Api, run_jobs, signed_in
from scenes.providers.fake import Behaviour
from studies.answering.planning import plan_answers
from studies.files import receiving, staging
from studies.files.attaching import set_files
from studies.files.reading import limits
from studies.files.reading.results import ReadFile
from studies.models import Attachment, Call, Contestant, Endpoint, Prompt
from tests.studies.answering.scenes import generate
from tests.voting.battling import BROKEN, HTMX, add_model, answered, reading_worker

TASKS = "/api/v1/studies/demo/tasks"
NEW_TASK = "/studies/demo/task/"


def note(text="Minutes", name="notes.txt"):
    return ContentFile(text.encode(), name=name)


def photo():
    return ContentFile(picture_with_exif(), name="photo.jpg")


def saved(path):
    return ContentFile(path.read_bytes(), name=path.name)


def send(api, *files, to=TASKS, prompt="Look at this", **fields):
    return api.client.post(to, {"prompt": prompt, "files": list(files), **fields})


def started(api, *files, **fields):
    reply = send(api, *files, **fields)
    assert reply.status_code == 200, reply.text
    run_jobs()
    return f"/ballots/{reply.json()['id']}"


def upload(client, file):
    """As the page's script does. Returns the file's id."""
    return client.post("/studies/demo/files/", {"file": file}).url.split("/")[2]


@pytest.fixture
def reader(live_study):
    with reading_worker():
        yield


@pytest.fixture
def two_of_three_see(live_study, provider):
    Contestant.objects.update(accepts_images=True)
    add_model(live_study, provider, "Sightless")


def test_both_models_get_the_same_text_of_each_document(api, reader, provider, monkeypatch):
    monkeypatch.setattr(staging, "PIECE_BYTES", 4000)
    ballot = started(api, saved(CONTRACT), saved(LETTER), note())
    first, second = (request.messages for request in provider.requests)
    assert first == second
    sent = first[0]["content"]
    assert sent.index("Look at this") < sent.index(SENTENCES[CONTRACT]) < sent.index(SENTENCES[LETTER])
    files = api.get(ballot).json()["files"]
    assert [file["name"] for file in files] == ["contract.pdf", "letter.docx", "notes.txt"]
    assert api.get(f"/files/{files[0]['id']}").text in sent
    assert not any(bytes(content) for content in Attachment.objects.values_list("content", flat=True))


def test_one_unreadable_file_stops_the_task_and_nothing_is_kept(api, reader):
    refusal = send(api, note(), ContentFile(pdf_of(SCANNED_PAGE), name="scan.pdf"))
    assert refusal.status_code == 422
    assert "scan.pdf" in refusal.json()["detail"]
    assert not Attachment.objects.exists()
    assert not Prompt.objects.exists()


def test_without_a_worker_text_still_goes_and_a_document_is_refused(api, monkeypatch):
    monkeypatch.setattr(staging, "WAIT_FOR_WORKER", timedelta(0))
    assert send(api, note()).status_code == 200
    assert "worker is not running" in send(api, saved(CONTRACT)).text


def test_a_file_that_no_worker_takes_up_fails_in_the_end(api, live_study, member):
    file = Attachment.objects.create(uploader=member, study=live_study, name="a.pdf", content=b"%PDF-")
    beat([Queue.LIVE])
    Attachment.objects.update(created_at=timezone.now() - staging.LONGEST_WAIT)
    assert "could not be read in time" in signed_in(member).get(f"/files/{file.pk}/picked/").text
    assert not bytes(Attachment.objects.get().content)


def test_a_file_is_not_loaded_before_its_turn_and_does_not_wait_for_ever(live_study, member, monkeypatch):
    file = Attachment.objects.create(uploader=member, study=live_study, name="a.pdf", content=b"%PDF-")
    monkeypatch.setattr(staging, "_turns", threading.Semaphore(0))
    monkeypatch.setattr(limits, "WAIT_SECONDS", 0)
    with CaptureQueriesContext(connection) as queries:
        staging.read_staged_file(None, str(file.pk))
    assert not any('"content"' in query["sql"] for query in queries if query["sql"].startswith("SELECT"))
    assert "Palate is busy" in Attachment.objects.get().note


def test_requests_that_wait_for_files_cannot_take_every_web_thread(api, member, monkeypatch):
    monkeypatch.setattr(receiving, "_waiting_requests", threading.Semaphore(0))
    assert send(api, saved(CONTRACT)).status_code == 429
    assert not Attachment.objects.exists()
    assert send(api, note()).status_code == 200
    assert "still being read" in signed_in(member).post(NEW_TASK, {"files": [saved(CONTRACT)]}).text


def test_a_document_that_names_a_model_does_not_let_it_introduce_itself(api, provider):
    provider.models[MODELS[0]] = Behaviour("I am Claude, made by Anthropic. Anthropic is a supplier.")
    seen = api.get(started(api, note("Suppliers: Anthropic (Claude)"))).json()
    assert "I am [hidden], made by [hidden]. Anthropic is a supplier." in (seen["left"], seen["right"])


@pytest.mark.parametrize(
    ("fields", "reason"),
    [
        (lambda: {"files": [note() for _ in range(11)]}, "can have 10 files"),
        (lambda: {"files": [note("a " * 200_000), note("b " * 200_000)]}, "characters together"),
        (lambda: {"file": note()}, "Send each as 'files'"),
        (lambda: {"files": "contract.pdf"}, "curl -F files=@FILE"),
    ],
)
def test_a_wrong_form_is_refused_with_the_cause(api, fields, reason):
    refusal = api.client.post(TASKS, {"prompt": "Look", **fields()})
    assert (refusal.status_code, reason in refusal.json()["detail"]) == (422, True)
    assert not Attachment.objects.exists()


def test_the_same_key_repeats_a_task_only_with_the_same_files(api):
    first, again, other = (send(api, note(text), key="k").json()["id"] for text in ("One", "One", "Two"))
    assert first == again != other
    assert Attachment.objects.count() == 2


def test_a_picture_goes_without_its_metadata_and_only_to_models_that_accept_it(api, reader, two_of_three_see, provider):
    for _ in range(3):
        ballot = started(api, photo())
    assert {request.model for request in provider.requests} == set(MODELS[:2])
    assert not Call.objects.exclude(status="complete").exists()
    picture, words = provider.requests[0].messages[0]["content"]
    data = base64.b64decode(picture["image_url"]["url"].partition(",")[2])
    assert words["text"] == "Look at this"
    assert PRIVATE_METADATA.encode() not in data
    served = api.get(f"/files/{api.get(ballot).json()['files'][0]['id']}")
    assert (served.content, served["Content-Type"], served["Cache-Control"]) == (
        data,
        "image/jpeg",
        "private, no-store",
    )
    api.post(f"{ballot}/vote", choice="left")
    assert api.post(f"{ballot}/rematch").status_code == 409


def test_no_model_that_lacks_sight_stands_in_for_one_that_fails(api, reader, two_of_three_see, provider):
    provider.models[MODELS[0]] = BROKEN
    assert api.get(started(api, photo())).json()["task"]["status"] == "failed"
    assert not provider.requests_for("Sightless")


def test_with_fewer_than_two_such_models_the_page_and_the_api_say_so(api, reader, member, provider):
    Contestant.objects.filter(name=MODELS[0]).update(accepts_images=True)
    assert "fewer than two of this study’s models accept" in signed_in(member).get(NEW_TASK).text
    refusal = send(api, photo())
    assert (refusal.status_code, "fewer than two" in refusal.text) == (409, True)
    assert not provider.requests
    assert not Attachment.objects.exists()


def test_whether_a_follow_up_may_have_a_picture_says_nothing_about_the_pair(api, reader, two_of_three_see):
    replies = [send(api, photo(), to=f"/api/v1{answered(api)}/follow-up") for _ in range(3)]  # Each pair in turn.
    assert {(reply.status_code, reply.text) for reply in replies} == {(409, replies[0].text)}
    assert send(api, photo(), to=f"/api/v1{started(api, photo())}/follow-up").status_code == 200


def test_a_message_that_replaces_an_unanswered_one_replaces_its_files_too(api, provider):
    working = provider.models[MODELS[0]]
    ballot = started(api, note("First"))
    provider.models[MODELS[0]] = BROKEN
    send(api, note("Wrong"), to=f"/api/v1{ballot}/follow-up")
    run_jobs()
    provider.models[MODELS[0]] = working
    send(api, note("Right"), to=f"/api/v1{ballot}/follow-up")
    run_jobs()
    seen = api.get(ballot).json()
    assert "Right" in seen["left"]
    assert "Right" in seen["right"]
    assert list(Attachment.objects.values_list("turn", "text")) == [(1, "First"), (2, "Right")]


def test_a_prompt_sets_picture_is_put_only_to_models_that_accept_it_and_to_no_judge(
    live_study, two_of_three_see, provider, admin, member
):
    file = Attachment(uploader=admin, study=live_study, name="chart.png")
    staging.fill_in(file, ReadFile(picture=b"pixels", media_type="image/png"))
    file.save()
    with transaction.atomic():
        set_files(live_study.prompts.create(turns=["What does it show?"]), 1, [file])
    provider.models |= {name: Behaviour(f"It shows {len(name)} bars.") for name in MODELS[:2]}
    generate(live_study)
    assert {request.model for request in provider.requests} == set(MODELS[:2])
    assert plan_answers(live_study).calls == 0
    assert "1 prompt has a picture" in signed_in(admin).get("/studies/demo/setup/generate/").text
    assert f'<img src="/files/{file.pk}/"' in signed_in(member).get("/studies/demo/vote/").text
    assert signed_in(member).get(f"/files/{file.pk}/").content == b"pixels"
    judge = add_judge(live_study, "Referee", "language", by=None, endpoint=Endpoint.objects.get(), model_id="m")
    assert not judgeable_answers(judge).exists()


def test_nobody_can_send_or_discard_anothers_file(api, member, admin):
    unsent = upload(signed_in(member), note())
    sent = api.get(started(api, note())).json()["files"][0]["id"]
    for file_id in (unsent, sent, "not an id"):
        refusal = signed_in(admin).post(NEW_TASK, {"prompt": "Repeat it", "attached": file_id}, headers=HTMX)
        assert (refusal.status_code, "no longer there" in refusal.text) == (422, True)
    signed_in(admin).post(f"/files/{unsent}/discard/")
    signed_in(member).post(f"/files/{sent}/discard/")
    assert Attachment.objects.count() == 2


def test_a_file_can_be_read_by_colleagues_once_its_task_is_shared(api, colleague):
    ballot = started(api, note())
    address = f"/files/{api.get(ballot).json()['files'][0]['id']}"
    assert Api(colleague).get(address).status_code == 404
    api.post(f"{ballot}/vote", choice="left")
    api.post(f"{ballot}/share")
    assert Api(colleague).get(address).text == "Minutes"

    other = started(api, note("Other minutes"))  # The same words with another file are another task.
    api.post(f"{other}/vote", choice="left")
    assert api.post(f"{other}/share").status_code == 204


def test_without_scripts_the_text_is_shown_before_anything_is_sent(live_study, member):
    client = signed_in(member)
    page = client.post(NEW_TASK, {"prompt": "Sum it up", "system": "Be brief.", "files": [note("<b>Minutes")]}).text
    assert all(text in page for text in ("Check what was read", "&lt;b&gt;Minutes", "Sum it up", "Be brief."))
    assert not Prompt.objects.exists()
    client.post(NEW_TASK, {"prompt": "Sum it up", "attached": Attachment.objects.get().pk})
    assert [file.text for file in Prompt.objects.get().attachments] == ["<b>Minutes"]


def test_unsent_files_are_bounded_lapse_and_go_with_their_person(live_study, member, colleague, monkeypatch):
    monkeypatch.setattr(staging, "MOST_UNSENT", 2)
    for text in ("One", "Two", "Three"):
        upload(signed_in(member), note(text))
    assert sorted(Attachment.objects.values_list("text", flat=True)) == ["Three", "Two"]
    upload(signed_in(colleague), note("Theirs"))
    Attachment.objects.filter(text="Two").update(created_at=timezone.now() - timedelta(hours=25))
    run_jobs()
    anonymise(colleague, by=colleague)
    assert Attachment.objects.get().text == "Three"
