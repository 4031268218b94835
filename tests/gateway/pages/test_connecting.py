import ast
from datetime import timedelta

import pytest
from django.utils import timezone

from accounts.tokens import find_token, issue_token
from accounts.views.tokens import MAX_TOKENS
from gateway.clients import personal_snippets
from gateway.models import Limits
from gateway.preferences import preferences_of
from plans.instructions.trials import save_instructions
from scenes.making import MODELS, Api, run_jobs, signed_in, vote_for
from scenes.plans import adopt
from studies.models import Study
from tests.forms.sending import everything_stored, from_a_page
from tests.gateway.pages.conftest import ADDRESS, SECRET, add_use, words
from voting.voters import voter_for

RESULT = "/studies/demo/me/"
CHAT_TOOL = "/studies/demo/me/chat-tool/"
DAILY_WORK = "/studies/demo/vote/daily/"
SWITCH = f"{CHAT_TOOL}instructions/"


def test_my_result_has_the_settings_outside_the_part_that_refreshes(ready, member):
    page = signed_in(member).get(RESULT).text
    before, _, card = page.partition('id="chat-tool"')
    assert f'value="{ADDRESS}/v1"' in card
    assert card.count("YOUR_TOKEN&quot;") == 3
    since_results = before.partition('<div id="results">')[2]
    assert since_results.count("</div>") == since_results.count("<div")  # One closes #results, one opens .beneath.


def test_until_it_can_work_a_member_is_offered_nothing_and_an_admin_is_told_why(study, model, admin, member, settings):
    def missing():
        assert "chat tool" not in words(signed_in(member).get(RESULT))
        return Api(member).get("/studies/demo/gateway").json()["missing"]

    assert missing() == ["gateway", "plan"]
    adopt(study, study.contestants.filter(endpoint=None).first(), by=admin)
    assert missing() == ["gateway", "live_model"]
    for path in (RESULT, "/studies/demo/plan/", CHAT_TOOL):
        page = words(signed_in(admin).get(path))
        assert "No gateway has been set up" in page
        assert "has no live model" in page
    settings.GATEWAY_URL = ADDRESS
    assert missing() == ["live_model"]
    adopt(study, model, by=admin)
    assert "Use your model in a chat tool" in words(signed_in(member).get(RESULT))
    assert "Chat tools follow it" in words(signed_in(admin).get("/studies/demo/plan/"))


def test_a_new_token_is_for_the_gateway_alone_and_is_shown_once_in_every_setting(ready, member):
    client = signed_in(member)
    reply = client.post(CHAT_TOOL, from_a_page())
    shown = SECRET.findall(reply.text)
    assert shown == [shown[0]] * 4
    assert "no-store" in reply["Cache-Control"]
    token = find_token(shown[0])
    assert (token.person, token.scope) == (member, "gateway")
    assert shown[0] not in str(everything_stored())
    assert not SECRET.search(client.get(CHAT_TOOL).text + client.get(RESULT).text)


def test_the_limit_on_tokens_holds_here_too(ready, member):
    for _ in range(MAX_TOKENS):
        issue_token(member, name="script")
    assert "which is the limit" in words(signed_in(member).post(CHAT_TOOL, follow=True))
    assert member.tokens.count() == MAX_TOKENS


def test_while_results_are_hidden_a_member_can_connect_and_is_told_no_model(ready, model, member):
    Study.objects.update(hide_results=True)
    add_use(member, model, requests=1)
    client = signed_in(member)
    assert f'href="{CHAT_TOOL}"' in client.get("/studies/demo/history/").text
    page = client.get(CHAT_TOOL).text
    assert ADDRESS in page
    assert model.name not in page
    assert 'href="/studies/demo/me/instructions/"' not in page


def test_the_switch_says_what_is_sent_and_the_instructions_page_agrees(ready, study, member):
    client = signed_in(member)

    def switch(value):
        return words(client.post(SWITCH, {"uses_instructions": value}, headers={"HX-Request": "true"}))

    assert "Nothing is added until you save" in switch("yes")
    assert preferences_of(member.pk, study.pk).uses_instructions
    save_instructions(voter_for(member, study), "Be brief.")
    assert "are added to each request" in words(client.get(RESULT))
    assert "is added to each request" in words(client.get("/studies/demo/me/instructions/"))
    assert "are not added" in switch("no")
    assert "you can have them added" in words(client.get("/studies/demo/me/instructions/"))
    assert client.post(SWITCH, {"uses_instructions": "maybe"}).status_code == 400


def test_a_script_sets_only_its_own_switch(ready, study, member, colleague):
    api = Api(member)
    changed = api.patch("/studies/demo/gateway", uses_instructions=True).json()
    assert (changed["base_url"], changed["model"], changed["uses_instructions"]) == (f"{ADDRESS}/v1", "demo", True)
    assert api.patch("/studies/demo/gateway").json() == changed
    assert api.patch("/studies/demo/gateway", uses_instructions="no").status_code == 422
    assert not preferences_of(colleague.pk, study.pk).uses_instructions


def test_a_person_sees_their_own_month_against_their_allowance(ready, model, member, colleague):
    last_month = timezone.localdate().replace(day=1) - timedelta(days=1)
    add_use(member, model, requests=12, input_tokens=1000, output_tokens=200, cost=1.5, waiting_ms=6000)
    add_use(member, model, day=last_month, requests=99, cost=99)
    add_use(colleague, model, requests=7, cost=7)
    page = words(signed_in(member).get(RESULT))
    assert "Your 12 requests used 1,200 of your 50,000,000 tokens. That cost $1.50 of your $50." in page
    use = Api(member).get("/gateway/use").json()
    assert (use["requests"], use["cost"], use["mean_wait_seconds"]) == (12, 1.5, 0.5)
    assert use["allowance"]["monthly_dollars"] == 50


@pytest.mark.parametrize(
    ("limits", "told"),
    [({"monthly_tokens": 10}, "Your allowance is used up"), ({"requests_a_minute": 0}, "has blocked your requests")],
)
def test_a_person_is_told_why_requests_are_refused(ready, model, member, limits, told):
    add_use(member, model, requests=1, unpriced=1, input_tokens=10)
    Limits.objects.create(person=member, **limits)
    page = words(signed_in(member).get(CHAT_TOOL))
    assert told in page
    assert "The cost is unknown" in page


def test_a_slug_that_looks_like_a_number_stays_text_in_every_client():
    in_continue, in_llm, in_python = personal_snippets("http://gateway.invalid/v1", "2026", "key")
    assert 'model: "2026"' in in_continue.text
    assert 'model_name: "2026"' in in_llm.text
    constants = {node.value for node in ast.walk(ast.parse(in_python.text)) if isinstance(node, ast.Constant)}
    assert constants >= {"http://gateway.invalid/v1", "2026", "key"}


def test_a_private_study_says_who_could_get_at_instructions_that_are_added(ready, member):
    Study.objects.update(personal_reports="private")
    client = signed_in(member)
    risk = "could have the model repeat them"
    assert risk in words(client.get(CHAT_TOOL))
    assert risk not in words(client.get("/studies/demo/me/instructions/"))
    client.post(SWITCH, {"uses_instructions": "yes"})
    page = words(client.get("/studies/demo/me/instructions/"))
    assert risk in page
    assert "Nobody else can read" not in page


def test_someone_unverified_is_told_what_a_shared_server_does_without(ready, admin, member, colleague):
    member.is_unverified = True
    member.save()
    told = "get no instructions and are not kept"
    assert told not in words(signed_in(member).get(CHAT_TOOL))
    issue_token(admin, name="Open WebUI", scope="service")
    for path in (CHAT_TOOL, DAILY_WORK):
        assert told in words(signed_in(member).get(path))
        assert told not in words(signed_in(colleague).get(path))


def test_daily_work_leads_to_the_settings_or_says_why_nothing_can_arrive(ready, member, settings):
    client = signed_in(member)
    assert f'href="{CHAT_TOOL}"' in client.post(f"{DAILY_WORK}switch/", {"keep": "on"}, follow=True).text
    settings.GATEWAY_URL = ""
    page = words(client.get(DAILY_WORK))
    assert "No gateway has been set up" in page
    assert "Ask something" not in page


def test_the_model_to_copy_for_a_provider_is_told_from_the_one_for_the_gateway(ready, study, member, settings):
    vote_for(member, study, MODELS, times=3)
    save_instructions(voter_for(member, study), "Be brief.")
    run_jobs()
    assert "goes straight to the provider" in words(signed_in(member).get(RESULT))
    settings.GATEWAY_URL = ""
    assert "goes straight to the provider" not in words(signed_in(member).get(RESULT))
