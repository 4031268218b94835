import pytest

from providers.calls import Fault, Outcome
from providers.client import complete
from providers.conversations import Conversation
from scenes.providers import quirks
from scenes.providers.fake import OTHER_QUIRKS, Behaviour, FakeProvider
from tests.providers.deadlines import deadline_for

ANSWER = "Paris is the capital."
QUESTION = Conversation.from_question("What is the capital of France?")

COMPLETE = [
    *("", "empty_choices", "missing_delta", "chunks_after_stop", "comments", "no_done", "no_usage", "zero_usage"),
    *("open_after_stop", "open_after_done", "dropped_after_stop", *sorted(OTHER_QUIRKS)),
]
REASONED = [
    *("reasoning", "reasoning_content", "reasoning_twice", "reasoning_parts"),
    *("think_tags", "split_tags", "unopened_think"),
]
# Outcome, fault, text and the number of requests.
EXPECTED = {
    **dict.fromkeys(COMPLETE + REASONED, (Outcome.COMPLETE, None, ANSWER, 1)),
    "rejects_stream_options": (Outcome.COMPLETE, None, ANSWER, 2),
    "length": (Outcome.TRUNCATED, None, ANSWER, 1),
    "empty": (Outcome.EMPTY, None, "", 1),
    "unclosed_think": (Outcome.EMPTY, None, "", 1),
    "unopened_think_capped": (Outcome.EMPTY, None, "", 1),
    "reasoning_uses_cap": (Outcome.EMPTY, None, "", 1),
    "refusal": (Outcome.REFUSED, None, "", 1),
    "content_filter": (Outcome.FILTERED, Fault.CONTENT_FILTER, ANSWER, 1),
    "filter_after_stop": (Outcome.FILTERED, Fault.CONTENT_FILTER, ANSWER, 1),
    "prompt_filtered": (Outcome.FILTERED, Fault.CONTENT_FILTER, "", 1),
    "keep_alive": (Outcome.FAILED, Fault.TIMEOUT, "", 1),
    "stall": (Outcome.FAILED, Fault.TIMEOUT, ANSWER, 1),
    "mid_stream_error": (Outcome.FAILED, Fault.SERVER_ERROR, ANSWER, 1),
    "error_finish": (Outcome.FAILED, Fault.SERVER_ERROR, ANSWER, 1),
    "no_finish_reason": (Outcome.FAILED, Fault.CUT_OFF, ANSWER, 1),
    "dropped": (Outcome.FAILED, Fault.CUT_OFF, ANSWER, 1),
    "garbage": (Outcome.FAILED, Fault.UNREADABLE, ANSWER, 1),
    "error_first": (Outcome.FAILED, Fault.SERVER_ERROR, "", 3),
    "error_under_200": (Outcome.FAILED, Fault.SERVER_ERROR, "", 3),
    "server_error": (Outcome.FAILED, Fault.SERVER_ERROR, "", 3),
    "bad_gateway": (Outcome.FAILED, Fault.SERVER_ERROR, "", 3),
    "rate_limit": (Outcome.FAILED, Fault.RATE_LIMITED, "", 3),
    "quota_per_minute": (Outcome.FAILED, Fault.RATE_LIMITED, "", 3),
    "insufficient_quota": (Outcome.FAILED, Fault.NO_CREDIT, "", 1),
    "payment_required": (Outcome.FAILED, Fault.NO_CREDIT, "", 1),
    "low_balance": (Outcome.FAILED, Fault.NO_CREDIT, "", 1),
    "budget_exceeded": (Outcome.FAILED, Fault.NO_CREDIT, "", 1),
    "gemini_minute_quota": (Outcome.FAILED, Fault.RATE_LIMITED, "", 1),  # Its wait passes the deadline.
    "gemini_daily_quota": (Outcome.FAILED, Fault.QUOTA_SPENT, "", 1),
    "anthropic_spend_cap": (Outcome.FAILED, Fault.NO_CREDIT, "", 1),
    "openrouter_in_flight": (Outcome.FAILED, Fault.RATE_LIMITED, "", 3),
    "openrouter_budget": (Outcome.FAILED, Fault.NO_CREDIT, "", 1),
    "no_endpoints": (Outcome.FAILED, Fault.MODEL_UNAVAILABLE, "", 1),
    "responses_only": (Outcome.FAILED, Fault.MODEL_UNAVAILABLE, "", 1),
    "temperature_with_top_p": (Outcome.FAILED, Fault.REJECTED, "", 1),
    "bad_request": (Outcome.FAILED, Fault.REJECTED, "", 1),
    "too_long": (Outcome.FAILED, Fault.TOO_LONG, "", 1),
    "html": (Outcome.FAILED, Fault.WEB_PAGE, "", 1),
    "not_a_chat": (Outcome.FAILED, Fault.UNREADABLE, "", 1),
    "plain_text": (Outcome.FAILED, Fault.UNREADABLE, "", 1),
    "redirect": (Outcome.FAILED, Fault.REDIRECT, "", 1),
}


@pytest.mark.parametrize("quirk", sorted({*quirks.STREAMS, *quirks.RESPONSES, *OTHER_QUIRKS}))
def test_each_quirk_ends_in_the_right_outcome_and_shows_only_the_answer(quirk, monkeypatch):
    outcome, fault, text, requests = EXPECTED[quirk]
    shown = []
    with FakeProvider({quirk: Behaviour(ANSWER, quirk=quirk)}) as provider:
        target = provider.target(quirk, unopened_reasoning=quirk.startswith("unopened"))
        result = complete(target, QUESTION, on_text=shown.append, deadline_s=deadline_for(provider, quirk, monkeypatch))

    assert (result.outcome, result.fault, result.text, len(provider.requests)) == (outcome, fault, text, requests)
    assert all(text.startswith(part) for part in shown)
    assert shown[-1:] == ([text] if text else [])
    assert bool(result.error) == (outcome is not Outcome.COMPLETE)
    assert result.out_of_money == (fault is Fault.NO_CREDIT)
    assert result.latency_ms < 10_000
    if quirk in REASONED:
        assert result.reasoning == quirks.REASONING
