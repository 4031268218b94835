import base64

import pytest
from playwright.sync_api import expect

from scenes.browser import PHONE
from scenes.documents import PRIVATE_METADATA, SCANNED_PAGE, SENTENCES, pdf_of, picture_with_exif
from scenes.providers.fake import Behaviour, FakeProvider
from tests.browser.test_own_tasks import add_models, open_the_box, send

pytestmark = pytest.mark.browser

COPY_PICTURE = """async (encoded) => {
  const bytes = Uint8Array.from(atob(encoded), (letter) => letter.charCodeAt(0));
  await navigator.clipboard.write([new ClipboardItem({ "image/png": new Blob([bytes], { type: "image/png" }) })]);
}"""
DROP = """(text) => {
  const dataTransfer = new DataTransfer();
  dataTransfer.items.add(new File([text], "dropped.txt"));
  document.body.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true, cancelable: true }));
}"""


@pytest.mark.real_model
def test_a_member_attaches_three_documents_sees_their_text_and_votes_on_real_answers(
    palate, new_page, smollm_135m, smollm_360m
):
    urls = {target.model: target.base_url for target in (smollm_135m, smollm_360m)}
    add_models(palate, urls, "--max-tokens", 40, "--temperature", 0)
    page = open_the_box(palate, new_page)

    page.get_by_label("Attach files").set_input_files(list(SENTENCES))
    for path, sentence in SENTENCES.items():
        expect(page.locator(".picked", has_text=path.name).locator(".file-text")).to_contain_text(sentence)
    send(page.get_by_label("Your task"), "What must be delivered, and by when?")

    vote = page.get_by_role("button", name="A is better")
    expect(vote).to_be_visible(timeout=180_000)
    answers = page.locator(".answer .prose")
    assert [len(answer.split()) > 2 for answer in answers.all_inner_texts()] == [True, True]
    expect(answers.first).to_be_in_viewport()
    for path, sentence in SENTENCES.items():
        expect(page.locator(".asked").get_by_text(sentence)).to_be_hidden()
        page.locator(".asked summary", has_text=path.name).click()
        expect(page.locator(".asked").get_by_text(sentence)).to_be_visible()
    vote.click()
    expect(page.locator(".outcome")).to_contain_text("You picked")


@pytest.mark.long_journey
def test_a_pasted_picture_reaches_both_providers(palate, new_page):
    with (
        FakeProvider({"one": Behaviour("Red above blue.")}) as one,
        FakeProvider({"other": Behaviour("A flag, perhaps."), "sightless": Behaviour()}) as other,
    ):
        add_models(palate, {"one": one.base_url}, "--images")
        add_models(palate, {"sightless": other.base_url})
        page = open_the_box(palate, new_page)
        page.context.grant_permissions(["clipboard-read", "clipboard-write"])
        page.evaluate(COPY_PICTURE, base64.b64encode(picture_with_exif("PNG")).decode())
        task = page.get_by_label("Your task")
        task.press("Control+V")
        expect(page.get_by_text("Pictures cannot be sent here")).to_be_visible()

        add_models(palate, {"other": other.base_url}, "--images")
        page.route("**/picked/", lambda route: route.fulfill(status=302, headers={"Location": "/healthz"}), times=1)
        page.reload()
        expect(page.get_by_text("You are signed out")).to_be_visible()
        expect(page.locator(".picked.picture")).to_be_visible()
        page.evaluate(DROP, "A dropped note")
        scan = {"name": "scan.pdf", "mimeType": "application/pdf", "buffer": pdf_of(SCANNED_PAGE)}
        page.get_by_label("Attach files").set_input_files(scan)
        expect(page.locator(".picked.failed")).to_contain_text("scan")
        expect(page.get_by_role("status").filter(has_text="scan.pdf has no text")).to_have_count(1)
        assert not page.locator("[aria-live] .file-text, [role=status] .file-text").count()
        send(task, "What is this?")
        expect(page.get_by_text("Remove the file that could not be read first.")).to_be_visible()
        page.get_by_role("button", name="Remove scan.pdf").click()
        task.press("Control+Enter")

        expect(page.get_by_role("button", name="A is better")).to_be_visible()
        page.wait_for_function("() => document.querySelector('.asked img').naturalWidth > 0")
        page.set_viewport_size(PHONE)
        assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"]
        ((first,), (second,)) = one.requests, other.requests
        assert (second.model, second.messages) == ("other", first.messages)
        picture, words = first.messages[0]["content"]
        data = base64.b64decode(picture["image_url"]["url"].removeprefix("data:image/png;base64,"))
        assert data.startswith(b"\x89PNG")
        assert PRIVATE_METADATA.encode() not in data
        assert words["text"] == "What is this?\n\ndropped.txt:\n\n```\nA dropped note\n```"

        page.goto(f"{palate.url}/studies/demo/task/")
        expect(page.locator(".picked")).to_have_count(0)
