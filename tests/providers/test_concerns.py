"""What each provider's error is taken to concern, and how long it is waited for."""

import time
from functools import partial

import httpx2
import pytest

from providers import faults
from providers.calls import Concern, Fault, Outcome, Target
from providers.client import complete
from providers.conversations import Conversation
from providers.scoring import score
from scenes.providers.fake import Behaviour
from scenes.providers.quirks import RESPONSES, error, gemini_quota, openrouter_error

HELLO = Conversation.from_question("Hello?")
GROUP = "Received Model Group=m"  # LiteLLM adds it to what a model's own provider said.


def read(response, wait=None, **fields):
    status, body, _ = response
    return faults.error_from_body(body, Target("http://127.0.0.1/v1", "", "m", **fields), status, wait)


@pytest.mark.parametrize(
    ("response", "fault", "concern"),
    [
        (RESPONSES["gemini_minute_quota"], Fault.RATE_LIMITED, Concern.MODEL),
        (RESPONSES["gemini_daily_quota"], Fault.QUOTA_SPENT, Concern.MODEL),
        (RESPONSES["openrouter_in_flight"], Fault.RATE_LIMITED, Concern.ENDPOINT),
        (RESPONSES["anthropic_spend_cap"], Fault.NO_CREDIT, Concern.MONEY),
        (error(429, "No.", "enforced_spend_limit_reached"), Fault.NO_CREDIT, Concern.MONEY),
        (RESPONSES["openrouter_budget"], Fault.NO_CREDIT, Concern.MONEY),
        (RESPONSES["payment_required"], Fault.NO_CREDIT, Concern.MONEY),
        (error(402, "This request requires more credits, or fewer max_tokens."), Fault.NO_CREDIT, Concern.MODEL),
        (error(400, "LiteLLM Virtual Key: k, exceeded budget for model=m"), Fault.NO_CREDIT, Concern.MODEL),
        (openrouter_error(402, "Too large.", reason="weight_exceeds_budget"), Fault.TOO_DEAR, Concern.CALL),
        (RESPONSES["no_endpoints"], Fault.MODEL_UNAVAILABLE, Concern.MODEL),
        (RESPONSES["responses_only"], Fault.MODEL_UNAVAILABLE, Concern.MODEL),
        (error(404, "No allowed providers are available for the model."), Fault.MODEL_UNAVAILABLE, Concern.MODEL),
        (error(404, "Your organization must be verified to use it."), Fault.MODEL_UNAVAILABLE, Concern.MODEL),
        (error(401, "Team not allowed to access model."), Fault.MODEL_UNAVAILABLE, Concern.MODEL),
        (error(404, "model: claude-0"), Fault.UNKNOWN_MODEL, Concern.MODEL),
        (error(404, "No endpoints found that support image input"), Fault.REJECTED, Concern.CALL),
        (error(404, "Not Found"), Fault.WRONG_PATH, Concern.ENDPOINT),
        (error(404, "Resource not found"), Fault.WRONG_PATH, Concern.ENDPOINT),
        (error(404, "Invalid URL (POST /chat/completions)"), Fault.WRONG_PATH, Concern.ENDPOINT),
        ((404, "404 page not found", {}), Fault.WRONG_PATH, Concern.ENDPOINT),
        ((404, "", {}), Fault.WRONG_PATH, Concern.ENDPOINT),
        (error(401, "Incorrect API key provided."), Fault.WRONG_KEY, Concern.ENDPOINT),
        (error(401, f"Incorrect API key provided. {GROUP}"), Fault.WRONG_KEY, Concern.MODEL),
        (error(429, f"Your credit balance is too low. {GROUP}"), Fault.NO_CREDIT, Concern.MODEL),
        (openrouter_error(402, "Provider returned error", provider_name="Example"), Fault.NO_CREDIT, Concern.MODEL),
        (error(429, "Request too large for m on tokens per min (TPM): Limit 30000."), Fault.TOO_LONG, Concern.CALL),
        (RESPONSES["temperature_with_top_p"], Fault.REJECTED, Concern.CALL),
    ],
)
def test_an_error_concerns_no_more_than_it_must(response, fault, concern):
    found = read(response)
    assert (found.fault, found.concern) == (fault, concern)


def test_a_key_in_one_models_own_header_concerns_that_model():
    assert read(error(401, "No."), headers={"authorization": "Bearer its-own"}).concern is Concern.MODEL


def test_a_connection_that_times_out_concerns_the_endpoint():
    assert faults.error_from_network(httpx2.ConnectTimeout("")).concern is Concern.ENDPOINT


def test_a_402_that_names_a_wait_is_a_passing_limit():
    found = read(RESPONSES["payment_required"], wait=5)
    assert (found.fault, found.asks_for_a_pause) == (Fault.RATE_LIMITED, True)


@pytest.mark.parametrize(
    ("response", "seconds"),
    [
        (gemini_quota("44s"), 44),
        (gemini_quota("0.25s"), 0.25),
        (error(429, 'VertexAIException - {\\"retryDelay\\": \\"12s\\"}'), 12),
        (error(429, "Please try again in 1m30s."), 90),
        (error(429, "Please try again in 250ms."), 0.25),
        (error(429, "Please retry after 20 seconds."), 20),
        (error(429, "Please try again in 3 months."), None),
        (error(400, "Please try again in 5s."), None),
    ],
)
def test_a_wait_is_read_from_the_body(response, seconds):
    assert read(response).retry_after_s == seconds


def test_a_call_waits_as_the_body_says_and_the_wait_is_no_part_of_its_latency(provider):
    provider.models["fake"] = Behaviour(response=gemini_quota("0.3s"), times=1)
    started = time.monotonic()
    result = complete(provider.target(), HELLO)
    taken_ms = (time.monotonic() - started) * 1000
    first, second = provider.requests
    assert result.outcome is Outcome.COMPLETE
    assert second.at - first.at >= 0.29
    assert result.latency_ms <= taken_ms - 290


def test_a_scores_latency_leaves_out_the_wait_too(provider):
    provider.models["fake"] = Behaviour(quirk="rate_limit", retry_after="0.3", times=1)
    started = time.monotonic()
    result = score(provider.target(), HELLO, "Hi.", route="classify")
    assert result.value == 3
    assert result.latency_ms <= (time.monotonic() - started) * 1000 - 290


@pytest.mark.parametrize("call", [complete, partial(score, answer="Hi.", route="classify")])
def test_a_caller_with_other_work_is_left_the_wait(provider, call):
    provider.models["fake"] = Behaviour(quirk="gemini_minute_quota")
    result = call(provider.target(), HELLO, leaves_pauses=True)
    assert (result.is_put_off, result.retry_after_s, len(provider.requests)) == (True, 44, 1)
