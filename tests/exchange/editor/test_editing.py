import json

from exchange.importing.storing.bundles import store_bundle
from exchange.importing.storing.undoing import undo_import
from exchange.readers.records import Bundle, PromptRow, VoteRow, Winner
from scenes.making import MODELS, add_answers, next_ballot, vote_for
from studies.models import Answer
from tests.exchange.editor.steps import PAGE, ROUTE, fields_of, rankings, rich_prompt, share


def edit(browser, opened, **changes):
    address = f"{PAGE}{opened.pk}/edit/"
    return browser.post(address, fields_of(browser.get(address)) | changes, follow=True)


def answer(prompt):
    """One that is still being written."""
    Answer.objects.create(prompt=prompt, contestant=prompt.study.contestants.first())


def files_of(prompt):
    return list(prompt.files.values_list("turn", "name"))


def test_correcting_a_prompt_with_votes_makes_a_version_and_changes_no_ranking(browser, api, study, admin):
    vote_for(admin, study, MODELS, times=8)
    old = study.votes.first().prompt
    before = rankings(api, study)
    assert "Saved as a new version" in edit(browser, old, prompt="Corrected?").text
    new = old.later_versions.get()
    old.refresh_from_db()
    assert (new.turns, new.retired_at, new.answers.count()) == (["Corrected?"], None, 0)
    assert (bool(old.retired_at), old.is_dealable, old.answers.count()) == (True, False, 3)
    assert rankings(api, study) == before
    exported = api.get("/studies/demo/exports/votes", format="jsonl").getvalue().decode()
    assert old.turns[0] in exported
    assert "Corrected" not in exported


def test_a_prompt_without_answers_is_changed_in_place(browser, study, admin):
    prompt = rich_prompt(study, admin)
    edit(browser, prompt, follow_up_1="", follow_up_2="")
    prompt = study.prompts.latest("pk")
    assert (len(prompt.turns), prompt.previous_version) == (2, None)
    assert files_of(prompt) == [(1, "plain.txt"), (2, "later.txt")]
    assert prompt.digest == prompt.current_digest()


def test_a_topic_or_a_reference_makes_no_version_and_touches_no_text(browser, study, admin):
    prompt = rich_prompt(study, admin)
    answer(prompt)
    edit(browser, prompt, topic="Tax", reference="Another")
    now = study.prompts.latest("pk")
    assert (now.pk, now.topic.name, now.reference) == (prompt.pk, "Tax", "Another")
    assert (now.turns, now.context) == (prompt.turns, prompt.context)


def test_a_new_version_keeps_context_tool_steps_and_every_turns_files(browser, api, study, admin):
    old = rich_prompt(study, admin)
    answer(old)
    edit(browser, old, prompt="Changed")
    second = old.later_versions.get()
    answer(second)
    api.patch(f"{ROUTE}/{second.pk}", prompt="Changed again")
    for new in (second, second.later_versions.get()):
        assert (new.context, new.tools, new.turns[1:]) == (old.context, old.tools, old.turns[1:])
        assert (new.reference, new.topic) == (old.reference, old.topic)
        assert files_of(new) == files_of(old) == [(1, "plain.txt"), (3, "later.txt")]


def test_a_stale_tab_is_told_keeps_its_text_and_can_save_again(browser, study, prompt):
    address = f"{PAGE}{prompt.pk}/edit/"
    stale = fields_of(browser.get(address))
    edit(browser, prompt, prompt="From one tab")
    page = browser.post(address, stale | {"prompt": "From another"})
    assert "edited since you opened it" in page.text
    assert study.prompts.latest("pk").turns == ["From one tab"]
    browser.post(address, fields_of(page))
    assert (study.prompts.latest("pk").turns, study.prompts.in_play().count()) == (["From another"], 4)


def test_a_stale_tab_cannot_bring_an_erased_prompt_back(browser, api, study, prompt):
    address = f"{PAGE}{prompt.pk}/edit/"
    stale = fields_of(browser.get(address))
    api.client.delete(f"/api/v1{ROUTE}/{prompt.pk}")
    assert "erased since you opened it" in browser.post(address, stale).text
    assert study.prompts.shared().count() == 3


def test_a_script_that_names_a_replaced_version_is_given_the_one_in_force(api, prompt):
    first = api.patch(f"{ROUTE}/{prompt.pk}", prompt="Corrected?").json()
    assert first["previous_version"] == prompt.pk
    assert api.patch(f"{ROUTE}/{prompt.pk}", prompt="Corrected?").json() == first
    other = api.patch(f"{ROUTE}/{prompt.pk}", prompt="Otherwise?")
    assert (other.status_code, f"prompt {first['id']}" in other.text) == (409, True)
    assert api.get(f"{ROUTE}/{prompt.pk}").json()["replaced_by"] == first["id"]


def test_an_edit_may_go_back_to_an_earlier_text_but_not_to_another_prompts(api, prompt):
    new = api.patch(f"{ROUTE}/{prompt.pk}", prompt="Corrected?").json()["id"]
    assert api.patch(f"{ROUTE}/{new}", prompt="Question 1?").status_code == 409
    assert api.patch(f"{ROUTE}/{new}", prompt="Question 0?").status_code == 200


def test_importing_the_old_file_again_brings_nothing_back(api, study, prompt):
    unanswered = Bundle(prompts=[PromptRow("p1", ("A tpyo?",))])
    store_bundle(study, unanswered, name="prompts")
    typo = study.prompts.get(external_id="p1")
    assert api.patch(f"{ROUTE}/{typo.pk}", prompt="A typo?").json()["id"] == typo.pk
    api.patch(f"{ROUTE}/{prompt.pk}", prompt="Corrected?")
    in_use = set(study.prompts.in_play())
    assert not store_bundle(study, unanswered, name="again").changes_anything
    add_answers(study, range(4), MODELS)
    assert set(study.prompts.in_play()) == in_use


def test_undoing_an_import_leaves_what_an_admin_has_written(api, study, prompt, admin):
    api.patch(f"{ROUTE}/{prompt.pk}", prompt="Corrected?")
    undo_import(prompt.batch, by=admin)
    assert list(study.prompts.values_list("turns", "previous_version")) == [(["Corrected?"], None)]


def test_a_prompt_known_only_by_its_id_is_filled_in(api, study):
    vote = VoteRow(*MODELS[:2], Winner.TIE, key="1", where="", voter="V", prompt=PromptRow("p9"))
    store_bundle(study, Bundle(votes=[vote]), name="votes")
    bare = study.prompts.get(external_id="p9")
    assert api.patch(f"{ROUTE}/{bare.pk}", topic="Law").json()["topic"] == "Law"
    assert api.patch(f"{ROUTE}/{bare.pk}", prompt="Its text").json()["id"] == bare.pk


def test_a_shared_task_can_be_tagged_and_retired_but_not_reworded(browser, api, study, member):
    task = share(study, member)
    assert api.patch(f"{ROUTE}/{task.pk}", prompt="Mine now").status_code == 409
    edit(browser, task, topic="Law", prompt="Mine now")
    reply = api.patch(f"{ROUTE}/{task.pk}", retired=True).json()
    assert (reply["prompt"], reply["topic"], reply["retired"]) == (task.turns[0], "Law", True)


def test_a_private_task_is_beyond_every_route(browser, api, study, member):
    task = study.prompts.create(author=member, is_private=True, turns=["Private"])
    route = f"{ROUTE}/{task.pk}"
    replies = [api.get(route), api.patch(route, topic="T"), api.client.delete(f"/api/v1{route}")]
    replies += [browser.get(f"{PAGE}{task.pk}/"), browser.get(f"{PAGE}{task.pk}/edit/")]
    assert {reply.status_code for reply in replies} == {404}
    for action in ("tag", "retire", "erase"):
        browser.post(f"{PAGE}{action}/", {"ids": task.pk, "new_topic": "T", "retired": "yes", "confirmed": ""})
    task.refresh_from_db()
    assert (task.turns, task.topic, task.retired_at) == (["Private"], None, None)


def test_retired_prompts_are_not_dealt_until_they_are_brought_back(browser, study, member):
    assert next_ballot(member, study)
    browser.post(f"{PAGE}retire/", {"all": "on", "retired": "yes"})
    assert not next_ballot(member, study)
    browser.post(f"{PAGE}retire/", {"all": "on", "q": '"question 2"', "retired": "no"})
    assert next_ballot(member, study).prompt.turns == ["Question 2?"]


def test_an_earlier_version_cannot_be_brought_back(browser, api, study, prompt):
    api.patch(f"{ROUTE}/{prompt.pk}", prompt="Corrected?")
    assert "Only the newest" in browser.post(f"{PAGE}retire/", {"ids": prompt.pk, "retired": "no"}, follow=True).text
    assert study.prompts.in_play().count() == 4


def test_ticked_prompts_get_one_topic_whatever_its_letter_case(browser, study):
    law = study.topics.create(name="Law")
    ids = list(study.prompts.values_list("pk", flat=True)[:2])
    revision = study.revision
    assert browser.post(f"{PAGE}tag/", {"ids": ids, "new_topic": "LAW", "q": "question"}).url == f"{PAGE}?q=question"
    study.refresh_from_db()
    assert (law.prompts.count(), study.revision > revision) == (2, True)
    browser.post(f"{PAGE}tag/", {"all": "on", "topic": "Law"})
    assert not law.prompts.exists()


def test_a_half_surrogate_is_refused(api, prompt):
    for field in ("prompt", "topic", "reference", "system"):
        body = json.dumps({field: "\ud800"})
        reply = api.client.patch(f"/api/v1{ROUTE}/{prompt.pk}", body, content_type="application/json")
        assert reply.status_code == 422
