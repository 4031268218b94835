import json

import pytest

from exchange.importing.storing.bundles import store_bundle
from exchange.readers.records import AnswerRow, Bundle, PromptRow, VoteRow, Winner
from scenes.files.building import lines, read
from scenes.files.traces import ANSWER, ANTHROPIC, OPENAI, OPENAI_TOOLS, QUESTION, SAID, STEPS, openai_call
from scenes.making import make_study
from studies.models import Reply
from studies.totals import study_totals

JOINED = (f"{SAID}\n\n{ANSWER}",)
# What release 0.1 made of each: the prompt's turns, the replies, and the key of a battle's vote.
RELEASED = {
    "openai": (OPENAI, (QUESTION,), JOINED, "98158832972a1202df7eec9edbdc609e-1"),
    "anthropic": (ANTHROPIC, (QUESTION, ""), (SAID, ANSWER), "339693ca7388352e12343b84384264ec-1"),
}


@pytest.fixture
def empty(db):
    return make_study(prompts=0)


def store(study, *records):
    return store_bundle(study, read(lines(*records)), name="file")


def battle(messages):
    return {"model_a": "x", "model_b": "y", "winner": "tie", "conversation_a": messages, "conversation_b": messages}


def test_steps_are_stored_without_their_ids_and_only_once(empty):
    record = {"model": "x", "messages": OPENAI, "tools": OPENAI_TOOLS}
    store(empty, record)
    reply = Reply.objects.get()
    prompt = empty.prompts.get()
    assert (reply.text, reply.message.tool_calls, reply.status) == (ANSWER, STEPS, "complete")
    assert (prompt.tools, prompt.digest) == (OPENAI_TOOLS, prompt.current_digest())
    again = store(empty, record)
    assert (again.changes_anything, again.warnings) == (False, [])
    store(empty, {"model": "y", "messages": ANTHROPIC})
    assert empty.prompts.get().is_dealable


@pytest.mark.parametrize("spelling", RELEASED)
def test_what_a_release_stored_without_steps_is_not_stored_again(empty, spelling):
    messages, turns, replies, key = RELEASED[spelling]
    texts = {"prompt": PromptRow(turns=turns), "answer_a": replies, "answer_b": replies}
    store_bundle(empty, Bundle(votes=[VoteRow("x", "y", Winner.TIE, key, "", **texts)]), name="released")
    for record in (battle(messages), {"model": "x", "messages": messages, "tools": OPENAI_TOOLS}):
        assert not store(empty, record).changes_anything
    assert "without their tool steps" in store(empty, record).warnings[0].text
    assert study_totals(empty) == {"prompts": 1, "answers": 2, "models": 2, "votes": 1}


def test_a_context_that_a_release_stored_without_steps_is_the_same_prompt(empty):
    context = (("user", QUESTION), ("assistant", SAID), ("assistant", ANSWER))
    store_bundle(empty, Bundle(prompts=[PromptRow(turns=("Sure?",), context=context)]), name="released")
    messages = [*OPENAI, {"role": "user", "content": "Sure?"}]
    for record in ({"messages": messages}, {"prompt": "Sure?", "context": OPENAI}):
        assert not store(empty, record).changes_anything


def test_a_system_prompt_in_blocks_is_text_unless_a_release_stored_it_as_json(empty):
    blocks = [{"type": "text", "text": "Be brief."}]
    released = PromptRow(turns=("Old",), context=(("system", json.dumps(blocks)),))
    store_bundle(empty, Bundle(prompts=[released]), name="released")
    store(empty, *({"system": blocks, "messages": [{"role": "user", "content": text}]} for text in ("Old", "New")))
    assert empty.prompts.count() == 2
    assert empty.prompts.latest("pk").context == [{"role": "system", "content": "Be brief."}]


def test_a_call_takes_the_place_of_the_empty_answer_that_a_release_made_of_it(empty):
    store_bundle(empty, Bundle(answers=[AnswerRow(PromptRow(turns=("Hi",)), "x", ("",), "")]), name="released")
    response = {"role": "assistant", "content": None, "tool_calls": [openai_call("Oslo")]}
    store(empty, {"prompt": "Hi", "model": "x", "response": response})
    assert Reply.objects.get().answer.usable_turns == 1


def test_a_stored_prompt_gains_a_reference_and_keeps_it(empty):
    store(empty, {"prompt_id": "1", "prompt": "Hi"})
    assert store(empty, {"prompt_id": "1", "model": "x", "answer": "Hey", "reference": "Hello"}).completed == 1
    assert "another reference" in store(empty, {"prompt": "Hi", "reference": "Other"}).warnings[0].text
    assert empty.prompts.get().reference == "Hello"


def test_a_prompt_gains_tools_only_until_it_is_answered(empty):
    store(empty, {"prompt": "Open"}, {"prompt": "Other"})
    store(empty, {"prompt": "Other", "model": "x", "answer": "Hey"})
    stored = store(empty, *({"prompt": text, "tools": OPENAI_TOOLS} for text in ("Open", "Other")))
    assert [prompt.tools for prompt in empty.prompts.order_by("pk")] == [OPENAI_TOOLS, []]
    assert "answered here without tools" in stored.warnings[0].text
