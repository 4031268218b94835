import json

import pytest

from exchange.readers import ReadError, limits
from providers.tools import ToolCall
from scenes.files.building import lines, prompts, read, warned
from scenes.files.traces import (
    ANSWER,
    ANTHROPIC,
    ANTHROPIC_TOOLS,
    OPENAI,
    OPENAI_TOOLS,
    QUESTION,
    STEPS,
    TRACES,
    anthropic_call,
    openai_call,
)

OPEN_CALL = ToolCall("weather", '{"city": "Oslo"}')
ONLY_A_CALL = {"role": "assistant", "content": None, "tool_calls": [openai_call("Oslo")]}


@pytest.mark.parametrize("spelling", TRACES)
def test_a_trace_keeps_its_steps_with_each_result_beside_its_call(spelling):
    bundle = read(lines({"model": "m", "messages": TRACES[spelling]}))
    (answer,) = bundle.answers
    assert (answer.prompt.turns, answer.replies, answer.tool_calls) == ((QUESTION,), (ANSWER,), (STEPS,))
    assert bundle.warnings == []


def test_traces_of_one_question_share_a_prompt_however_they_give_its_tools():
    bundle = read(
        lines(
            {"model": "none", "messages": OPENAI},
            {"model": "o", "messages": OPENAI, "tools": OPENAI_TOOLS},
            {"model": "a", "messages": ANTHROPIC, "tools": json.dumps(ANTHROPIC_TOOLS)},
        )
    )
    (prompt,) = bundle.prompts
    assert json.loads(prompt.tools) == OPENAI_TOOLS
    assert [answer.prompt for answer in bundle.answers] == [prompt] * 3


def test_one_text_with_different_tools_is_two_prompts():
    bundle = read(lines(*({"prompt": "Hi", "tools": [{"name": name}]} for name in "ab")))
    assert len(bundle.prompts) == 2
    assert warned(bundle, "different tools")


@pytest.mark.parametrize(
    "response",
    [
        {"choices": [{"message": ONLY_A_CALL}]},
        {"role": "assistant", "tool_calls": [openai_call("Oslo")]},
        {"role": "assistant", "content": [anthropic_call("Oslo")]},
        [ONLY_A_CALL],
        [openai_call("Oslo")],
        [anthropic_call("Oslo")],
        {"object": "response", "output": [{"type": "function_call"} | openai_call("Oslo")["function"]]},
        {"messages": [{"type": "ai", "content": "", "tool_calls": [{"name": "weather", "args": {"city": "Oslo"}}]}]},
    ],
)
def test_a_stored_completion_that_is_only_a_call_is_an_answer(response):
    bundle = read(lines({"prompt": "Hi", "model": "m", "response": response}))
    assert (bundle.answers[0].replies, bundle.answers[0].tool_calls) == (("",), ((OPEN_CALL,),))
    assert bundle.warnings == []


@pytest.mark.parametrize(
    "outcome",
    [
        {"response": {"body": {"model": "m", "choices": [{"message": ONLY_A_CALL}]}}},
        {"response": {"body": {"model": "m", "output": [{"type": "function_call"} | openai_call("Oslo")["function"]]}}},
        {"result": {"type": "succeeded", "message": {"model": "m", "content": [anthropic_call("Oslo")]}}},
    ],
)
def test_a_batch_result_may_be_a_call(outcome):
    assert read(lines({"custom_id": "1"} | outcome)).answers[0].tool_calls == ((OPEN_CALL,),)


def test_a_request_keeps_its_tools_and_earlier_steps_and_says_what_it_loses():
    messages = [*OPENAI, {"role": "user", "content": "Sure?"}, ONLY_A_CALL]
    bundle = read(lines({"custom_id": "1", "body": {"messages": messages, "tools": OPENAI_TOOLS}}))
    (prompt,) = bundle.prompts
    assert (prompt.turns, prompt.context_calls, json.loads(prompt.tools)) == (("Sure?",), ((), STEPS), OPENAI_TOOLS)
    assert warned(bundle, "line 1: the tool steps after")


def test_chats_that_end_in_a_call_and_name_no_model_are_still_prompts():
    chats = lines({"messages": [OPENAI[0], ONLY_A_CALL], "tools": OPENAI_TOOLS})
    bundle = read(chats)
    assert (prompts(bundle), bundle.answers, bundle.files[0].needs_model) == ([QUESTION], [], True)
    assert warned(bundle, "no model is named")
    assert read(chats, model="m").answers[0].tool_calls == ((OPEN_CALL,),)


def test_a_column_of_calls_belongs_to_the_answer():
    row = {"prompt": "Hi", "model": "m", "answer": None, "tool_calls": json.dumps([openai_call("Oslo")])}
    assert read(lines(row)).answers[0].tool_calls == ((OPEN_CALL,),)


def test_a_column_of_one_models_calls_is_no_model():
    bundle = read(lines({"prompt": "Hi", "gpt-4": "Hello", "gpt-4 tool calls": [openai_call("Oslo")]}))
    assert [answer.model for answer in bundle.answers] == ["gpt-4"]
    assert warned(bundle, "is left out")


def test_promptfoos_output_may_be_a_call():
    result = {"prompt": {"raw": "Hi"}, "provider": "m", "response": {"output": [openai_call("Oslo")]}}
    assert read(lines(result)).answers[0].tool_calls == ((OPEN_CALL,),)


@pytest.mark.parametrize("nothing", [{"function_call": {"name": None, "arguments": ""}}, {"tool_calls": "null"}])
def test_a_placeholder_is_no_call(nothing):
    assert read(lines({"model": "m", "messages": [OPENAI[0], OPENAI[-1] | nothing]})).answers[0].tool_calls == ()


def test_the_tools_and_files_of_a_lone_record_are_not_its_records():
    record = {"prompt": ["One", "Two"], "tools": OPENAI_TOOLS, "files": [{"name": "a.txt", "text": "A"}]}
    assert prompts(read(lines(record))) == ["One / Two"]


def test_json_in_a_cell_has_the_same_limit_of_depth():
    calls = '[{"name": "a", "arguments": ' + "[" * 200 + "]" * 200 + "}]"
    bundle = read(lines({"prompt": "Hi", "model": "m", "answer": "Hey", "tool_calls": calls}))
    assert warned(bundle, "the tool calls are left out")


def test_a_result_for_no_call_is_given_to_none():
    stray = {"role": "tool", "tool_call_id": "other", "content": "40"}
    bundle = read(lines({"model": "m", "messages": [OPENAI[0], ONLY_A_CALL, stray, OPENAI[-1]]}))
    assert bundle.answers[0].tool_calls == ((OPEN_CALL,),)
    assert warned(bundle, "line 1: a tool's result is left out")


def test_tools_that_are_no_definitions_do_not_stop_a_file():
    assert read("prompt,tools\nFix it,a hammer").prompts[0].tools == ""
    assert warned(read(lines({"prompt": "Hi", "tools": [{"type": "web_search"}]})), "line 1: the prompt's tools")


@pytest.mark.parametrize(("limit", "words"), [("TOOL_CALLS", "1 tool calls"), ("TOOL_CALL_CHARS", "limit of 1 char")])
def test_a_trace_past_a_limit_is_refused_by_row(monkeypatch, limit, words):
    monkeypatch.setattr(limits, limit, 1)
    with pytest.raises(ReadError, match=f"line 1: .*{words}"):
        read(lines({"model": "m", "messages": OPENAI}))
