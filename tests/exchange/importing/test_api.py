import re

import pytest
from django.test import Client

from accounts.models import ApiToken
from exchange.importing.uploads import files
from scenes.making import Api, make_study, run_jobs, signed_in
from studies.models import Study
from tests.exchange.files import file, records

ODD = "Spalte,Was\nHallo?,Tag.\n"
MAPPED = {"map": ["Spalte=prompt", "Was=answer"], "model": "x"}


@pytest.fixture
def api(admin):
    return Api(admin)


def send(api, content=ODD, **fields):
    return api.client.post("/api/v1/studies/demo/imports", {"files": [file("odd.csv", content)], **fields})


def test_only_an_admin_creates_a_study_and_only_its_people_see_it(api, member, colleague):
    assert Api(member).post("/studies", name="Mine").status_code == 403
    assert "no group" in api.post("/studies", name="Ours", groups=["Sales"]).json()["detail"]
    created = api.post("/studies", name="Our choice?", people=[member.email], reveal="after_vote")
    assert (created.status_code, created.json()["slug"]) == (201, "our-choice")
    assert api.post("/studies", name="Again", slug="our-choice").status_code == 422
    assert [Api(person).get("/studies").json()["count"] for person in (member, colleague)] == [1, 0]
    assert not api.post("/studies/our-choice/close").json()["is_open"]
    assert not Study.objects.get().is_open


def test_lists_come_in_pages(api):
    for slug in "abc":
        make_study(slug, prompts=0)
    page = api.get("/studies", limit=2, offset=1).json()
    assert (page["count"], [study["slug"] for study in page["items"]]) == (3, ["b", "c"])
    assert api.get("/studies", limit=501).status_code == 422


def test_a_live_model_is_added_and_retired_and_its_key_never_returned(api, study):
    added = api.post("/studies/demo/models", name="Live", base_url="http://127.0.0.1:9/v1", model_id="m", key="sk-hush")
    assert added.json()["is_live"]
    assert api.post(f"/studies/demo/models/{added.json()['id']}/retire").json()["retired_at"]
    listed = api.get("/studies/demo/models")
    assert listed.json()["count"] == 4
    assert "hush" not in added.text + listed.text
    assert api.post("/studies/demo/models", name="Bad", base_url="nonsense", model_id="m").status_code == 422


def test_errors_and_warnings_name_the_field_that_mends_them(api, study):
    assert "the field 'map'" in send(api).json()["detail"]
    content = "prompt\nGrüße aus München\n".encode("mac-roman")
    guessed = send(api, content, dry_run=True).json()
    assert guessed["warning_codes"] == ["encoding_guessed"]
    assert "the field 'encoding'" in guessed["warnings"][0]
    chosen = send(api, content, encoding="mac-roman").json()
    assert chosen["warnings"] == []
    assert chosen["files"][0]["encoding"] == "mac-roman"
    assert chosen["files"][0]["first_rows"] == [["Grüße aus München"]]


def test_files_are_previewed_imported_exported_and_undone(api, study):
    assert "odd.csv" in send(api).json()["detail"]
    preview = send(api, dry_run=True, **MAPPED).json()
    assert (preview["state"], preview["added"]["answers"], study.prompts.count()) == ("ready", 1, 4)
    done = api.post(f"/uploads/{preview['id']}/confirm").json()
    assert api.post(f"/uploads/{preview['id']}/confirm").json() == done
    assert records(api.get("/studies/demo/exports/answers").getvalue())[-1]["answer"] == "Tag."
    assert api.get("/studies/demo/imports").json()["items"][0]["id"] == done["import_id"]
    assert api.client.delete(f"/api/v1/studies/demo/imports/{done['import_id']}").status_code == 204
    assert api.get("/studies/demo").json()["totals"] == {"prompts": 4, "answers": 12, "models": 3, "votes": 0}


def test_a_large_import_is_followed_until_it_is_done(api, study, monkeypatch):
    monkeypatch.setattr(files, "SMALL_BYTES", 10)
    started = send(api, **MAPPED)
    assert (started.status_code, started.json()["state"]) == (202, "importing")
    run_jobs()
    assert api.get(f"/uploads/{started.json()['id']}").json()["added"]["prompts"] == 1


def test_a_token_is_shown_once_and_works_until_it_is_revoked(member):
    browser = signed_in(member)
    (secret,) = re.findall(r"palate_[\w-]{40,}", browser.post("/account/tokens/", {"name": "Script"}).text)
    assert secret not in browser.get("/account/tokens/").text + str(ApiToken.objects.values().get())
    script = Client(headers={"Authorization": f"Bearer {secret}"})
    assert script.get("/api/v1/studies").status_code == 200
    browser.post(f"/account/tokens/{ApiToken.objects.get().pk}/revoke/")
    assert script.get("/api/v1/studies").status_code == 401


def test_every_refusal_is_json_with_a_sentence_that_names_the_cause(api, study):
    replies = {
        "Bearer TOKEN": (401, Client().get("/api/v1/studies")),
        "nothing with this id": (404, api.post("/studies/demo/models/999999/retire")),
        "takes GET or POST": (405, api.client.delete("/api/v1/studies")),
        "limit: Input should be": (422, api.get("/studies", limit=0)),
        "peple: Extra inputs": (422, api.post("/studies", name="Ours", peple=["member@example.org"])),
        "files=@FILE": (422, api.client.post("/api/v1/studies/demo/imports", {"file": file("a.csv", ODD)})),
    }
    for words, (status, reply) in replies.items():
        assert reply.status_code == status
        assert words in reply.json()["detail"]
    assert replies["takes GET or POST"][1]["Allow"] == "GET, POST"


def test_a_body_past_the_limit_is_refused_in_the_same_shape(admin, settings):
    settings.DATA_UPLOAD_MAX_MEMORY_SIZE = 2**20
    reply = Api(admin).post("/studies", name="x" * 2**20)
    assert (reply.status_code, reply.json()) == (413, {"detail": "This request is too large. The limit is 1 MB."})


def test_nested_fields_are_mapped_by_their_dotted_names(api, study):
    log = '{"model_a": "x", "model_b": "y", "labels": {"one": 2, "other": 5}}\n' * 2
    preview = send(api, log, map=["labels.one=score_a", "labels.other=score_b"], dry_run=True).json()
    assert preview["added"]["votes"] == 2
