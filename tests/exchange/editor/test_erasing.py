import pytest
from django.core.files.base import ContentFile
from django.utils import timezone

from accounts.models import AuditEvent
from exchange.editor.adding import add_prompt
from exchange.editor.content import Content, Turn
from exchange.editor.erasing import erase_prompts
from exchange.editor.traces import forget_errors_of_overlapping_runs
from exchange.importing.storing.bundles import store_bundle
from exchange.importing.uploads.files import keep
from exchange.importing.uploads.processing import start
from exchange.readers.records import Bundle, PromptRow
from jobs.models import Job
from judges.editing import add_judge
from rankings.models import Placement
from scenes.making import MODELS, add_answers, next_ballot, run_jobs, signed_in, vote_for
from studies.answering.runs import GENERATE
from studies.contestants import add_contestant
from studies.models import Answer, Attachment, Endpoint, Reply, Study
from tests.exchange.editor.steps import PAGE, ROUTE, fields_of, rankings, rich_prompt, share, staged
from tests.forms.sending import everything_stored
from voting.ballots.casting import Conflict, cast_vote
from voting.models import Ballot, Battle
from voting.tasks.battles import start_task
from voting.tasks.messages import Asking
from voting.voters import voter_for

SECRET = "xylophonic"


def tables_holding_the_secret():
    return {table for table, rows in everything_stored().items() if SECRET in str(rows).lower()}


def stopped_run(study):
    message = f"Stopped asking A. The server said: {SECRET}"
    return Job.objects.create(key=f"{GENERATE.name}:{study.pk}", state="failed", message=message)


def trial_copy(study, person, prompt):
    endpoint = Endpoint.objects.create(name="Server", base_url="http://models.invalid/v1")
    models = [add_contestant(study, f"{name}{person.pk}", endpoint=endpoint) for name in "ab"]
    return start_task(voter_for(person, study), prompt, trial=tuple(models)).prompt


def test_nothing_of_an_erased_prompt_is_left_in_any_table(browser, api, study, admin, member, colleague):
    prompt = rich_prompt(study, admin, SECRET)
    study.prompts.filter(pk=prompt.pk).update(is_dealable=True)
    study.prompts.exclude(pk=prompt.pk).update(is_dealable=False)
    judge = add_judge(study, "Referee", "uploaded", by=None)
    for model in study.contestants.all():
        answer = Answer.objects.create(prompt=prompt, contestant=model, status="complete", usable_turns=1)
        said = {"text": f"{SECRET} {model.pk}", "reasoning": SECRET, "error": SECRET, "length": model.pk}
        answer.replies.create(turn=1, status="complete", tool_calls=[{"name": SECRET, "arguments": ""}], **said)
        judge.opinions.create(answer=answer, turns=1, error=SECRET)
    cast_vote(next_ballot(member, study), "left", comment=SECRET)
    trial_copy(study, member, prompt)
    unlinked = trial_copy(study, colleague, prompt)
    Battle.objects.filter(ballot__prompt=unlinked).update(copied_from=None)
    stopped_run(study)
    for is_confirmed in (True, False):
        file = ContentFile(f"prompt,note\nQuestion 0?,{SECRET}\n".encode(), name="prompts.csv")
        start(keep(study, [file], {}, by=admin), confirmed=is_confirmed)
    newest = api.patch(f"{ROUTE}/{prompt.pk}", prompt=f"Still {SECRET}").json()["id"]
    assert len(tables_holding_the_secret()) >= 7

    confirmation = browser.post(f"{PAGE}erase/", {"ids": newest})
    assert "Also erase 1 other version" in confirmation.text
    browser.post(f"{PAGE}erase/", fields_of(confirmation) | {"confirmed": ""})

    assert tables_holding_the_secret() == set()
    assert not Attachment.objects.exists()
    assert study.votes.count() == 1
    assert AuditEvent.objects.get(action="prompts erased").detail == "2 prompts in demo"


def test_no_ranking_changes_and_every_page_still_works(browser, api, study, admin, member):
    add_answers(study, range(12), MODELS)
    for number, name in enumerate(("Law", "Tax")):
        ids = list(study.prompts.order_by("pk").values_list("pk", flat=True))[number::2]
        browser.post(f"{PAGE}tag/", {"ids": ids, "new_topic": name})
    Study.objects.update(reveal="after_vote")
    vote_for(admin, study, MODELS, times=20)
    vote_for(member, study, MODELS[::-1], times=10)
    before = rankings(api, study)
    parts = study.analysis.parts
    vote = study.votes.first()
    text = vote.prompt.turns[0]

    erase_prompts(study, [vote.prompt_id, study.votes.last().prompt_id], by=admin)

    assert rankings(api, study) == before
    assert Study.objects.get().analysis.parts == parts
    assert "An erased prompt" in browser.get("/studies/demo/history/").text
    assert "has been erased" in browser.get(f"{PAGE}{vote.prompt_id}/").text
    pages = ["setup/", "team/", "me/", "vote/", f"team/head-to-head/{vote.left_id}/{vote.right_id}/"]
    pages += [f"export/{kind}.csv" for kind in ("votes", "prompts", "answers")]
    for address in [f"/studies/demo/{page}" for page in pages] + [f"/ballots/{vote.ballot_id}/"]:
        reply = browser.get(address, follow=True)
        assert reply.status_code == 200, address
        assert text not in reply.getvalue().decode()
    assert api.get(f"/ballots/{vote.ballot_id}").status_code == 200


def test_an_open_ballot_is_withdrawn(study, admin, member):
    ballot = next_ballot(member, study)
    erase_prompts(study, [ballot.prompt_id], by=admin)
    with pytest.raises(Conflict, match="withdrawn"):
        cast_vote(ballot, "left", comment="Quoting it")
    assert next_ballot(member, study).prompt != ballot.prompt


def test_the_versions_around_one_that_is_erased_alone_stay_joined(api, study, prompt):
    second = api.patch(f"{ROUTE}/{prompt.pk}", prompt="Second").json()["id"]
    Answer.objects.create(prompt_id=second, contestant=study.contestants.first())
    third = api.patch(f"{ROUTE}/{second}", prompt="Third").json()["id"]
    for _ in range(2):
        assert api.client.delete(f"/api/v1{ROUTE}/{second}?versions=false").status_code == 204
    assert api.get(f"{ROUTE}/{third}").json()["previous_version"] == prompt.pk
    api.client.delete(f"/api/v1{ROUTE}/{prompt.pk}")
    assert api.get(ROUTE, state="all").json()["count"] == 3


def test_an_imported_text_that_was_corrected_and_then_erased_alone_is_not_imported_again(api, study):
    bundle = Bundle(prompts=[PromptRow("q7", (f"About {SECRET}",))])
    store_bundle(study, bundle, name="prompts")
    corrected = api.patch(f"/studies/demo/prompts/{study.prompts.get(external_id='q7').pk}", prompt="About it").json()
    api.client.delete(f"/api/v1/studies/demo/prompts/{corrected['previous_version']}?versions=false")
    store_bundle(study, bundle, name="prompts")
    assert not tables_holding_the_secret()
    assert api.get(f"/studies/demo/prompts/{corrected['id']}").json()["prompt"] == "About it"


def test_only_what_the_confirmation_named_is_erased(browser, api, study):
    confirmation = browser.post(f"{PAGE}erase/", {"all": "on", "q": "question"})
    assert study.prompts.shared().count() == 4
    api.post(ROUTE, prompt="A later question")
    browser.post(f"{PAGE}erase/", fields_of(confirmation) | {"confirmed": ""})
    assert study.prompts.shared().get().turns == ["A later question"]
    assert not Reply.objects.exclude(text="").exists()


def test_the_confirmation_names_other_studies_with_the_same_text(browser, study, prompt):
    add_answers(Study.objects.create(slug="other", name="Last year’s"), [0], MODELS)
    assert "Last year’s" in browser.get(f"{PAGE}erase/", {"ids": prompt.pk}).text


def test_a_test_of_another_prompt_is_left_alone(study, admin, member, prompt):
    copy = trial_copy(study, member, study.prompts.latest("pk"))
    Battle.objects.update(copied_from=None)
    erase_prompts(study, [prompt.pk], by=admin)
    assert Ballot.objects.get(prompt=copy).prompt.turns == copy.turns


def test_a_members_own_file_under_the_same_words_is_left_alone(study, admin, member):
    prompt = add_prompt(study, Content([Turn("Summarise.", [staged(study, admin)])]), by=admin)
    task = trial_copy(study, member, Asking("Summarise.", [staged(study, member, text="Their own")]))
    erase_prompts(study, [prompt.pk], by=admin)
    assert task.files.get().text == "Their own"


def test_the_confirmation_says_when_a_correction_would_go_too(browser, api, prompt):
    corrected = api.patch(f"{ROUTE}/{prompt.pk}", prompt="Without the name").json()["id"]
    assert "corrected text" in browser.get(f"{PAGE}erase/", {"ids": prompt.pk}).text
    assert "corrected text" not in browser.get(f"{PAGE}erase/", {"ids": corrected}).text


def test_totals_lose_only_what_is_erased(browser, api, study, admin):
    def totals():
        counts = api.get("/studies/demo").json()["totals"]
        return counts["prompts"], counts["answers"]

    first, second, *_ = study.prompts.values_list("pk", flat=True)
    api.patch(f"{ROUTE}/{first}", prompt="Corrected")
    api.patch(f"{ROUTE}/{second}", retired=True)
    assert totals() == (4, 12)
    erase_prompts(study, [first], by=admin)
    assert totals() == (3, 9)
    assert "no longer there" in browser.post(f"{PAGE}retire/", {"ids": first}, follow=True).text


def test_an_admin_can_erase_a_shared_task(study, admin, member):
    task = share(study, member, SECRET)
    erase_prompts(study, [task.pk], by=admin)
    assert tables_holding_the_secret() == set()
    assert signed_in(member).get("/studies/demo/history/").status_code == 200


def test_a_topic_named_after_erased_words_is_renamed_once_no_prompt_has_them(api, study, admin):
    topic = study.topics.create(name=f"{SECRET.title()}, merger", discovered=True)
    ids = [api.post(ROUTE, prompt=f"{SECRET} merger {number}").json()["id"] for number in range(2)]
    Placement.objects.bulk_create(Placement(pk=pk, topic=topic) for pk in ids)
    erase_prompts(study, ids[:1], by=admin)
    assert study.topics.get().name == topic.name
    erase_prompts(study, ids[1:], by=admin)
    assert study.topics.get(pk=topic.pk).name == "Erased topic 1"


def test_a_run_that_ends_after_the_erasure_loses_its_quotation_too(study, admin, prompt):
    job = stopped_run(study)
    erase_prompts(study, [prompt.pk], by=admin)
    Job.objects.filter(pk=job.pk).update(message=job.message, finished_at=timezone.now())
    forget_errors_of_overlapping_runs()
    assert tables_holding_the_secret() == set()


def test_an_export_with_erased_prompts_imports_again_as_nothing_new(api, study, admin):
    vote_for(admin, study, MODELS, times=4)
    erase_prompts(study, [study.votes.first().prompt_id], by=admin)
    run_jobs()
    exported = api.get("/studies/demo/exports/votes", format="csv").getvalue()
    start(keep(study, [ContentFile(exported, name="votes.csv")], {}, by=admin), confirmed=True)
    assert (study.uploads.get().state, study.prompts.count(), study.votes.count()) == ("done", 4, 4)
