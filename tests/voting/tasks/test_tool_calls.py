import json

import pytest

from judges.editing import add_judge
from judges.judging.asking import ask
from judges.judging.comparisons import Question
from providers.conversations import NOT_RUN
from scenes.making import MODELS, Api, run_jobs, signed_in
from scenes.providers.fake import Behaviour
from scenes.providers.quirks import CALLS_END, tool_call
from studies.models import Call, Endpoint, Prompt
from tests.studies.answering.scenes import generate
from tests.voting.battling import start

TOOLS = [{"type": "function", "function": {"name": "send_mail", "description": "Sends a mail"}}]
SIGNED = json.dumps({"to": "<b>ann</b>", "body": "Thanks!\nI am Claude, made by Anthropic."})


def calling(arguments):
    return Behaviour(events=[*tool_call("send_mail", arguments), *CALLS_END])


@pytest.fixture
def callers(provider):
    provider.models[MODELS[0]] = calling(SIGNED)
    provider.models[MODELS[1]] = calling('{\n  "to": "ann"\n}')


def test_calls_are_shown_blind_and_can_be_voted_on(api, callers, provider, member):
    ballot = start(api, "Thank Ann", tools=TOOLS, system="Be brief.")
    run_jobs()
    assert [request.body["tools"] for request in provider.requests] == [TOOLS, TOOLS]
    assert provider.requests[0].messages[0] == {"role": "system", "content": "Be brief."}

    page = signed_in(member).get(f"{ballot}/").text
    seen = api.get(ballot)
    assert page.count('<span class="tag">Tool call</span> <code>send_mail</code>') == 2
    assert "&lt;b&gt;ann&lt;/b&gt;" in page
    for text in (page, seen.text):
        assert "I am [hidden]" in text
        assert not any(giveaway in text for giveaway in ("Claude", "Anthropic", "toolu_"))
    assert '{"to":"ann"}' in [calls[0]["arguments"] for calls in seen.json()["tool_calls"].values()]

    assert api.post(f"{ballot}/vote", choice="left").status_code == 200
    assert set(Call.objects.values_list("status", flat=True)) == {"complete"}
    assert "I am Claude" in signed_in(member).get(f"{ballot}/").text


def test_a_follow_up_tells_the_models_that_their_calls_were_not_run(api, callers, provider):
    ballot = start(api, "Thank Ann", tools=TOOLS)
    run_jobs()
    api.post(f"{ballot}/follow-up", prompt="Warmer")
    run_jobs()
    _, called, result, _ = provider.requests_for(MODELS[0])[-1].messages
    assert called["tool_calls"][0]["function"] == {"name": "send_mail", "arguments": SIGNED}
    assert result["content"] == NOT_RUN


def test_bad_tools_are_refused_before_any_call(api):
    refusal = api.post("/studies/demo/tasks", prompt="Thank Ann", tools="[{")
    assert (refusal.status_code, "not valid JSON" in refusal.text) == (422, True)
    assert not Prompt.objects.exists()


def test_two_calls_that_differ_only_in_spacing_are_not_dealt(live_study, provider, member):
    provider.models[MODELS[0]] = calling('{"to": "ann"}')
    provider.models[MODELS[1]] = calling('{"to":"ann"}')
    live_study.prompts.create(turns=["Thank Ann"], tools=TOOLS)
    generate(live_study)
    assert Api(member).post("/studies/demo/ballots").status_code == 204


def test_voters_and_judges_get_the_calls_and_the_reference_and_contestants_never_see_it(
    live_study, callers, provider, member
):
    prompt = live_study.prompts.create(turns=["Thank Ann"], tools=TOOLS, reference="A warm note to Ann.")
    generate(live_study)
    assert "warm note" not in json.dumps([request.body for request in provider.requests])
    page = signed_in(member).get("/studies/demo/vote/").text
    assert all(text in page for text in ("Reference answer", "A warm note to Ann.", "Sends a mail", "Tool call"))

    provider.models["referee"] = Behaviour('{"verdict": "A"}')
    judge = add_judge(live_study, "Referee", "language", by=None, endpoint=Endpoint.objects.get(), model_id="referee")
    ask(judge, Question(*prompt.answers.values_list("pk", flat=True), 1, ""), should_stop=bool)
    told, shown = (message["content"] for message in provider.requests_for("referee")[0].messages)
    material = json.loads(shown)
    assert "reference_answer" in told
    assert (material["reference_answer"], material["tools_on_offer"]) == ("A warm note to Ann.", TOOLS)
    assert all(material[side].startswith("[Tool call: send_mail") for side in ("answer_A", "answer_B"))
    assert "Claude" not in shown
