"""Stopping, retrying, counting and the limits on a reply."""

import threading
import time
from concurrent.futures import ThreadPoolExecutor
from email.utils import formatdate

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from providers import replies, transport
from providers.calls import CallError, Fault, Outcome, Target
from providers.client import complete
from providers.conversations import Conversation
from scenes.providers import quirks
from scenes.providers.fake import Behaviour, FakeProvider
from scenes.providers.quirks import DONE, END, STOP, delta

HELLO = Conversation.from_question("Hello there")


def ask(behaviour, **options):
    with FakeProvider({"fake": behaviour}) as provider:
        return complete(provider.target(), HELLO, **options)


def test_text_grows_and_both_callbacks_run_on_the_callers_thread():
    shown = []
    threads = set()
    was_shown = threading.Semaphore(0)

    def on_text(text):
        shown.append(text)
        threads.add(threading.current_thread())
        was_shown.release()

    def word_by_word():
        for word in quirks.tokens("one two three"):
            yield word
            was_shown.acquire(timeout=30)
        yield from END

    behaviour = Behaviour(events=word_by_word())
    ask(behaviour, on_text=on_text, should_stop=lambda: threads.add(threading.current_thread()))
    assert len(shown) > 1
    assert shown == sorted(set(shown))
    assert threads == {threading.current_thread()}


@pytest.mark.parametrize(
    "behaviour", [Behaviour(first_token_delay=30), Behaviour(quirk="stall"), Behaviour(quirk="keep_alive")]
)
def test_stop_hangs_up_on_a_silent_server(provider, behaviour):
    provider.models["fake"] = behaviour
    result = complete(provider.target(), HELLO, should_stop=lambda: provider.active > 0, deadline_s=10)
    assert (result.outcome, result.error) == (Outcome.CANCELLED, "")
    assert provider.requests[0].hung_up.wait(5)


def test_a_call_stopped_beforehand_costs_nothing(provider):
    assert complete(provider.target(), HELLO, should_stop=lambda: True).outcome is Outcome.CANCELLED
    assert provider.requests == []


def test_a_stop_after_the_finish_keeps_the_answer():
    shown = []
    behaviour = Behaviour(events=[delta("stop", content="All of it."), 30])
    result = ask(behaviour, on_text=shown.append, should_stop=lambda: bool(shown))
    assert (result.outcome, result.text) == (Outcome.COMPLETE, "All of it.")


def test_an_exception_in_a_callback_is_the_callers_and_hangs_up(provider):
    provider.models["fake"].quirk = "stall"
    with pytest.raises(ZeroDivisionError):
        complete(provider.target(), HELLO, on_text=lambda text: 1 / 0)
    assert provider.requests[0].hung_up.wait(5)


def test_retry_after_is_honoured(provider):
    provider.models["fake"] = Behaviour(quirk="rate_limit", retry_after="0.4", times=1)
    assert complete(provider.target(), HELLO).outcome is Outcome.COMPLETE
    first, second = provider.requests
    assert second.at - first.at >= 0.4


@pytest.mark.parametrize("as_date", [False, True])
def test_a_wait_beyond_the_deadline_is_handed_to_the_caller(provider, as_date):
    header = formatdate(time.time() + 600, usegmt=True) if as_date else "600"
    provider.models["fake"] = Behaviour(quirk="rate_limit", retry_after=header)
    result = complete(provider.target(), HELLO, deadline_s=20)
    assert (result.fault, len(provider.requests)) == (Fault.RATE_LIMITED, 1)
    assert result.retry_after_s == pytest.approx(600, abs=30)


@pytest.mark.parametrize("header", ["soon", "-5", "nan", "1e999"])
def test_an_unreadable_retry_after_is_ignored(header):
    assert ask(Behaviour(quirk="rate_limit", retry_after=header, times=1)).outcome is Outcome.COMPLETE


def test_stop_ends_the_wait_before_a_retry(provider):
    provider.models["fake"] = Behaviour(quirk="rate_limit", retry_after="20")
    result = complete(provider.target(), HELLO, should_stop=lambda: bool(provider.requests))
    assert (result.outcome, len(provider.requests)) == (Outcome.CANCELLED, 1)


def test_the_served_model_and_token_counts_are_reported():
    result = ask(Behaviour("one two three", served_model="fallback", quirk="empty_choices"))
    assert (result.served_model, result.input_tokens, result.output_tokens) == ("fallback", 2, 3)


@pytest.mark.parametrize("quirk", ["no_usage", "zero_usage"])
def test_missing_token_counts_are_unknown_not_zero(quirk):
    result = ask(Behaviour(quirk=quirk))
    assert (result.input_tokens, result.output_tokens) == (None, None)


def test_thinking_counted_only_in_the_total_is_counted_as_output():
    usage = {"usage": {"prompt_tokens": 10, "completion_tokens": 5, "total_tokens": 115}}
    assert ask(Behaviour(events=[delta(content="Hi"), STOP, usage, DONE])).output_tokens == 105


def test_an_unopened_tag_withdraws_the_text_before_it_and_is_reported():
    shown = []
    result = ask(Behaviour("The answer.", quirk="unopened_think"), on_text=shown.append)
    assert (result.text, result.reasoning, result.unopened_reasoning) == ("The answer.", quirks.REASONING, True)
    assert shown[-1] == "The answer."


@pytest.mark.parametrize(("quirk", "text"), [("", "The answer."), ("dropped", "")])
def test_held_back_text_is_an_answer_only_if_the_model_finishes(provider, quirk, text):
    provider.models["fake"] = Behaviour("The answer.", quirk=quirk)
    assert complete(provider.target(unopened_reasoning=True), HELLO).text == text


def test_reasoning_that_uses_up_the_cap_is_explained_and_still_counted():
    result = ask(Behaviour(quirk="reasoning_uses_cap"))
    assert result.error == "Reasoning used up the token cap before any answer."
    assert result.output_tokens


def test_nuls_and_lone_surrogates_go_and_a_split_emoji_is_joined():
    shown = []
    events = [delta(reasoning="r\0\udc00"), delta(content="a\0b\udc00 \ud83d"), 0.15, delta(content="\ude00"), *END]
    result = ask(Behaviour(events=events, served_model="m\0\ud800"), on_text=shown.append)
    assert (result.text, result.reasoning, result.served_model) == ("ab\ufffd 😀", "r\ufffd", "m\ufffd")
    assert all(result.text.startswith(part) for part in shown)


def test_unicode_line_separators_do_not_split_an_event():
    event = 'data: {"choices": [{"delta": {"content": "a\u2028b\x85c"}}]}\r\n\r\n'.encode()
    assert ask(Behaviour(events=[event[:45], 0.02, event[45:], *END])).text == "a\u2028b\x85c"


def test_an_endless_answer_is_cut_at_the_limit(provider):
    provider.models["fake"].events = [*[delta(content="x" * 90_000)] * 5, 30]
    result = complete(provider.target(), HELLO)
    assert (result.outcome, len(result.text)) == (Outcome.TRUNCATED, replies.MAX_REPLY_CHARS)
    assert provider.requests[0].hung_up.wait(5)


@pytest.mark.parametrize(
    "behaviour",
    [
        Behaviour(events=[b": " + b"x" * 1000 + b"\n\n"] * 20),
        Behaviour(response=(200, {"padding": "x" * 20_000}, {})),
        Behaviour(response=(500, "x" * 20_000, {})),
    ],
)
def test_every_kind_of_response_has_a_size_limit(behaviour, monkeypatch):
    monkeypatch.setattr(transport, "MAX_RESPONSE_BYTES", 10_000)
    assert ask(behaviour).fault is Fault.TOO_LARGE


@pytest.mark.parametrize("body", ["[" * 100_000, "[]", "null", '{"choices": [null]}', '{"error": [[]]}', ""])
@pytest.mark.parametrize("status", [200, 400])
def test_odd_json_gives_no_answer_and_no_exception(status, body):
    result = ask(Behaviour(response=(status, body, {})))
    assert result.outcome in (Outcome.FAILED, Outcome.EMPTY)
    assert result.text == ""


scalars = st.none() | st.booleans() | st.integers() | st.sampled_from(["", "text", "stop", "error"])
anything = scalars | st.lists(scalars | st.dictionaries(st.sampled_from(["type", "text", "thinking"]), scalars))


def shaped(*loose, **fields):
    return anything | st.fixed_dictionaries({}, optional=dict.fromkeys(loose, anything) | fields)


choices = st.lists(shaped("finish_reason", "error", delta=shaped("content", "reasoning", "refusal")), max_size=2)


@settings(derandomize=True, max_examples=100, deadline=None)
@given(shaped("model", usage=shaped("prompt_tokens", "completion_tokens"), choices=choices | anything))
def test_a_chunk_of_any_shape_ends_in_a_completion_that_can_be_stored(chunk):
    reply = replies.IncomingReply(Target("", "", ""))
    error = None
    try:
        reply.add(chunk)
    except CallError as raised:
        error = raised
    result = reply.completion(error)
    assert isinstance(result.served_model, str)
    assert all(count is None or 0 <= count < 2**31 for count in (result.input_tokens, result.output_tokens))


def test_a_hundred_simultaneous_calls_each_get_their_own_answer(provider):
    all_here = threading.Barrier(100, timeout=30)

    def echo(messages):
        all_here.wait()
        return f"You said {messages[-1]['content']}"

    provider.models["fake"] = Behaviour(echo, token_delay=0.01)
    with ThreadPoolExecutor(100) as pool:
        texts = pool.map(lambda n: complete(provider.target(), Conversation.from_question(str(n))).text, range(100))
    assert list(texts) == [f"You said {n}" for n in range(100)]
    assert provider.peak_concurrency == 100
