import json

import pytest

from providers.calls import Outcome
from providers.client import complete
from providers.conversations import NOT_RUN, Conversation, Message, PicturePart, TextPart
from providers.replies import MAX_REPLY_CHARS
from providers.tools import BadTools, ToolCall, read_tools
from scenes.providers.fake import Behaviour
from scenes.providers.quirks import CALLS_END, DONE, LENGTH, delta, tokens, tool_call

SCHEMA = {"type": "object", "properties": {"city": {"type": "string"}}}
WEATHER = {"type": "function", "function": {"name": "weather", "description": "Today's", "parameters": SCHEMA}}
OSLO = ToolCall("weather", '{"city": "Oslo"}')
LIMA = ToolCall("weather", '{"city": "Lima"}')


def whole(call, **fields):
    return {"function": {"name": call.name, "arguments": call.arguments}, **fields}


def reply_to(provider, events):
    provider.models["fake"] = Behaviour(events=events)
    return complete(provider.target(), Conversation.from_stored([], ["Weather?"], tools=[WEATHER]))


def test_a_reply_that_is_only_a_call_is_an_answer(provider):
    completion = reply_to(provider, [*tool_call("weather", OSLO.arguments), *CALLS_END])
    assert (completion.outcome, completion.text, completion.tool_calls) == (Outcome.COMPLETE, "", (OSLO,))
    assert provider.requests[0].body["tools"] == [WEATHER]


TWO_CALLS = {
    "by index": [*tool_call("weather", OSLO.arguments), *tool_call("weather", LIMA.arguments, call_id="b", index=1)],
    "one index": [*tool_call("weather", OSLO.arguments), *tool_call("weather", LIMA.arguments, call_id="b")],
    "no index": [delta(tool_calls=[whole(OSLO, id="a"), whole(LIMA, id="b")])],
    "no index or id": [delta(tool_calls=[whole(OSLO, id="")]), delta(tool_calls=[whole(LIMA, id="")])],
    "objects": [delta(tool_calls=[whole(ToolCall("weather", {"city": city})) for city in ("Oslo", "Lima")])],
    "name repeated": [
        delta(tool_calls=[whole(ToolCall("weather", piece), index=index)])
        for index, call in enumerate((OSLO, LIMA))
        for piece in ("", call.arguments[:4], call.arguments[4:], "")
    ],
}


@pytest.mark.parametrize("spelling", TWO_CALLS)
def test_two_calls_stay_two_however_a_server_sends_them(provider, spelling):
    completion = reply_to(provider, [*tokens("Let me look."), *TWO_CALLS[spelling], *CALLS_END])
    assert (completion.text, completion.tool_calls) == ("Let me look.", (OSLO, LIMA))


def test_a_call_that_the_token_cap_cuts_off_is_kept_as_written(provider):
    completion = reply_to(provider, [*tool_call("weather", '{"city": "Os'), LENGTH, DONE])
    (call,) = completion.tool_calls
    assert (completion.outcome, call.arguments, call.argument_rows) == (Outcome.TRUNCATED, '{"city": "Os', None)


def test_calls_count_towards_the_size_limit(provider):
    many = [whole(OSLO, index=index) for index in range(3000)]
    completion = reply_to(provider, [delta(tool_calls=many), *CALLS_END])
    assert completion.outcome is Outcome.TRUNCATED
    assert len(completion.tool_calls) <= MAX_REPLY_CHARS / 200


def test_arguments_are_laid_out_with_every_value_as_it_was_written():
    arguments = '{"n": 1.50, "n": "1.50", "to": [{"name": "Zo\\u00eb\\nLee"}], "big": 1e400, "none": null, "cc": []}'
    assert ToolCall("send", arguments).argument_rows == [
        ("n", "1.50"),
        ("n", '"1.50"'),
        ("to[0].name", '"Zoë\nLee"'),
        ("big", "1e400"),
        ("none", "null"),
        ("cc", "[]"),
    ]


@pytest.mark.parametrize("arguments", ["[1]", '{"a": NaN}', "{'a': 1}", '{"a":' * 100 + "1" + "}" * 100])
def test_other_arguments_are_left_as_they_are(arguments):
    call = ToolCall("send", arguments)
    assert (call.argument_rows, call.rewritten(str)) == (None, call)


def test_a_conversation_goes_on_after_a_call_that_was_not_run():
    answered = ToolCall("search", "{}", result="Three hits", said="Searching.")
    reply = Message("assistant", (TextPart("Found it."),), (answered, OSLO))
    sent = Conversation.from_stored([], ["Weather?", "And tomorrow?"], [reply]).to_json()
    assert [(message["role"], message["content"]) for message in sent] == [
        ("user", "Weather?"),
        ("assistant", "Searching."),
        ("tool", "Three hits"),
        ("assistant", "Found it."),
        ("tool", NOT_RUN),
        ("user", "And tomorrow?"),
    ]
    assert sent[3]["tool_calls"][0]["id"] == sent[4]["tool_call_id"] != sent[2]["tool_call_id"]


def test_a_picture_goes_as_a_content_part():
    message = Message("user", (TextPart("What is this?"), PicturePart("image/png", b"abc")))
    assert message.to_json()["content"] == [
        {"type": "image_url", "image_url": {"url": "data:image/png;base64,YWJj"}},
        {"type": "text", "text": "What is this?"},
    ]


@pytest.mark.parametrize(
    "given",
    [
        [WEATHER],
        json.dumps({"tools": [WEATHER]}),
        WEATHER["function"],
        [{"name": "weather", "description": "Today's", "input_schema": SCHEMA}],
        [{"name": "weather", "description": "Today's", "inputSchema": SCHEMA}],
    ],
)
def test_definitions_are_read_in_each_common_spelling(given):
    assert read_tools(given) == [WEATHER]


@pytest.mark.parametrize(
    ("given", "reason"),
    [
        ("[{", "not valid JSON"),
        ("[" * 100_000, "nested too deeply"),
        ([WEATHER, WEATHER], "Two tools are named weather"),
        ([{"type": "web_search"}], "not a function"),
        ([{"name": "two words"}], "needs a name"),
        ('[{"name": "a", "parameters": {"x": NaN}}]', "NaN"),
        ([{"name": "a", "description": "\0"}], "null character"),
        ([{"name": f"t{number}"} for number in range(129)], "limit is 128"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_bad_definitions_are_refused_with_the_cause(given, reason):
    with pytest.raises(BadTools, match=reason):
        read_tools(given)
