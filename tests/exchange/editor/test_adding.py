import pytest
from django.core.exceptions import ValidationError
from django.core.files.base import ContentFile

from exchange.editor.splitting import doubt_about, split_prompts
from scenes.making import add_live_models, next_ballot, run_jobs
from scenes.providers.fake import Behaviour, FakeProvider
from studies.answering.runs import start_run
from studies.models import Attachment, Study
from tests.exchange.editor.steps import PAGE, ROUTE, TOOLS, fields_of, staged
from tests.pages import collapse


def test_a_typed_prompt_keeps_every_part(browser, study, admin):
    fields = {
        "prompt": "  Read\r\n<b>this</b>",
        "attached": staged(study, admin).pk,
        "follow_up_1": "",
        "follow_up_2": "And then?",
        "system": "Be brief.",
        "earlier_1": "Hello",
        "earlier_2": "",
        "earlier_1_role": "user",
        "earlier_2_role": "assistant",
        "tools": '[{"name": "find_order"}]',
        "reference": "Yes.",
        "topic": " Contract  law ",
    }
    page = browser.post(f"{PAGE}new/", fields, follow=True)
    prompt = study.prompts.latest("pk")
    assert prompt.turns == ["  Read\n<b>this</b>", "And then?"]
    assert prompt.context == [{"role": "system", "content": "Be brief."}, {"role": "user", "content": "Hello"}]
    assert (prompt.tools, prompt.reference, prompt.topic.name) == (TOOLS, "Yes.", "Contract law")
    assert prompt.digest == prompt.current_digest()
    assert [file.name for file in prompt.attachments] == ["notes.txt"]
    assert "&lt;b&gt;this" in page.text
    assert "Add a live model" in page.text


@pytest.mark.parametrize(
    ("fields", "complaint"),
    [
        ({"prompt": "Question  0?"}, "The study has this already"),
        ({"tools": "[{"}, "not valid JSON"),
        ({"system": "x" * 100_001}, "the limit is 100,000"),
        ({"reference": "a\0b"}, "cannot be stored"),
        ({"topic": "x" * 201}, "the limit is 200"),
        ({f"follow_up_{number}": "More" for number in range(1, 21)}, "can have 20 turns"),
        ({"prompt": " "}, "Type a prompt"),
    ],
)
def test_a_refused_prompt_gets_a_reason_and_stays_in_its_boxes(browser, study, fields, complaint):
    typed = {"prompt": "Something new", "reference": "Kept"} | fields
    page = browser.post(f"{PAGE}new/", typed)
    assert complaint in page.text
    shown = fields_of(page)
    assert all(shown[name] in (value, [value]) for name, value in typed.items())
    assert study.prompts.count() == 4


def test_files_beside_a_stray_line_end_stand_for_their_prompt(browser, study, admin):
    browser.post(f"{PAGE}new/", {"prompt": "\r\n", "attached": staged(study, admin).pk})
    assert study.prompts.latest("pk").opening == "notes.txt"


def test_adding_a_row_saves_nothing_and_loses_nothing(browser, study, admin):
    file = staged(study, admin)
    shown = fields_of(browser.post(f"{PAGE}new/", {"prompt": "Hi", "attached": file.pk, "add_row": "follow_up"}))
    assert (shown["prompt"], shown["follow_up_1"], shown["attached"]) == (["Hi"], [""], [str(file.pk)])
    assert study.prompts.count() == 4


def test_the_page_warns_of_pictures_until_two_live_models_accept_them(browser, study):
    assert "accept pictures" in browser.get(f"{PAGE}new/").text
    with FakeProvider({"a": Behaviour(), "b": Behaviour()}) as provider:
        add_live_models(study, provider)
    study.contestants.update(accepts_images=True)
    assert "accept pictures" not in browser.get(f"{PAGE}new/").text


@pytest.mark.parametrize(
    ("typed", "separator", "texts"),
    [
        ("a, b\r\n\r\n c\u2028d \n", "line", ["a, b", " c\u2028d"]),
        ("---\na\n\nb\n --- \n\n  c\n----\nd --- e\n---", "dashes", ["a\n\nb", "  c\n----\nd --- e"]),
    ],
)
def test_text_is_cut_only_at_the_chosen_separator(typed, separator, texts):
    assert split_prompts(typed, separator) == texts


def test_a_separator_that_seems_wrong_is_pointed_out():
    assert "choose that" in doubt_about("a\n---\nb", "line")
    assert "one prompt" in doubt_about("a\nb", "dashes")
    assert not doubt_about("a\nb", "line")
    with pytest.raises(ValidationError, match="the limit is 1,000"):
        split_prompts("a\n" * 1001, "line")


def test_several_prompts_are_added_only_as_they_were_previewed(browser, study):
    typed = {"text": "One?\nQuestion 0?\nTwo?\nOne?", "separator": "line", "topic": "Law"}
    preview = browser.post(f"{PAGE}several/", typed)
    assert "Add 2 prompts" in preview.text
    typed["previewed"] = preview.context["form"].stamp
    assert "nothing has been added yet" in browser.post(f"{PAGE}several/", typed | {"separator": "dashes"}).text
    assert study.prompts.count() == 4
    page = collapse(browser.post(f"{PAGE}several/", typed, follow=True).text)
    assert "Added 2 prompts" in page
    assert "Left out 2" in page
    assert "2 prompts need answers" in page
    assert [prompt.turns for prompt in study.prompts.filter(topic__name="Law").order_by("pk")] == [["One?"], ["Two?"]]


def test_a_typed_prompt_is_answered_and_dealt(transactional_db, api, admin):
    study = Study.objects.create(slug="demo", name="Typed")
    api.post(ROUTE, prompt="Why?", system="Be brief.")
    with FakeProvider({"a": Behaviour("One"), "b": Behaviour("Two")}) as provider:
        add_live_models(study, provider)
        start_run(study)
        run_jobs()
    assert [message["content"] for message in provider.requests_for("a")[0].messages] == ["Be brief.", "Why?"]
    assert next_ballot(admin, study).prompt.turns == ["Why?"]


def test_a_script_adds_a_prompt_and_finds_it_listed(api, study):
    sent = {"prompt": "Why?", "follow_ups": ["And?"], "system": "S", "reference": "R", "topic": "Law", "tools": TOOLS}
    sent["context"] = [{"role": "user", "content": "Hello"}]
    reply = api.post(ROUTE, **sent)
    assert reply.status_code == 201
    assert reply.json().items() >= sent.items()
    listed = api.get(ROUTE, offset=3).json()
    assert (listed["count"], listed["items"][0]["answers"], listed["items"][1]) == (5, 3, reply.json())
    again = api.post(ROUTE, **sent)
    assert (again.status_code, f"prompt {reply.json()['id']}" in again.text) == (409, True)


def test_a_script_sends_files_along_and_none_is_left_after_a_refusal(api, study):
    def send():
        files = [ContentFile(b"Minutes", name="a.txt"), ContentFile(b"Agenda", name="b.txt")]
        return api.client.post(
            f"/api/v1{ROUTE}", {"prompt": "Sum up", "tools": '{"name": "f"}', "follow_ups": '["And?"]', "files": files}
        )

    assert [file["name"] for file in send().json()["files"]] == ["a.txt", "b.txt"]
    assert send().status_code == 409
    assert Attachment.objects.count() == 2


@pytest.mark.parametrize(
    "body",
    [
        "",
        "[]",
        "{}",
        '{"prompt": 1}',
        '{"prompt": "\\ud800"}',
        '{"prompt": "a", "topics": "b"}',
        '{"prompt": "a", "tools": 3}',
        '{"prompt": "a", "follow_ups": [""]}',
        '{"prompt": "\\u0000"}',
    ],
)
def test_a_bad_body_gets_a_reason(api, study, body):
    reply = api.client.post(f"/api/v1{ROUTE}", body, content_type="application/json")
    assert (reply.status_code, bool(reply.json()["detail"])) == (422, True)


def test_the_api_describes_both_kinds_of_body(client, db):
    schema = client.get("/api/v1/openapi.json").json()
    bodies = schema["paths"]["/api/v1/studies/{slug}/prompts"]["post"]["requestBody"]["content"]
    assert set(bodies) == {"application/json", "multipart/form-data"}
    assert "$ref" not in str(bodies)
