import pytest

from providers.calls import Fault
from providers.conversations import Conversation
from providers.presets import SCORING_ROUTES
from providers.scoring import score
from scenes.providers.fake import Behaviour

ASK = Conversation.from_question("Why?")
MESSAGES = [{"role": "user", "content": "Why?"}, {"role": "assistant", "content": "Because."}]
CHAT = {"model": "fake", "messages": MESSAGES, "use_activation": False}
BODIES = {
    "classify": CHAT,
    "pooling": CHAT,
    "predict": {"inputs": ["Why?", "Because."], "raw_scores": True, "truncate": False},
    "rerank": {"query": "Why?", "texts": ["Because."], "raw_scores": True, "truncate": False},
}


@pytest.mark.parametrize("route", SCORING_ROUTES)
@pytest.mark.parametrize("value", [-3.25, 0.0])
def test_each_route_asks_for_a_raw_score_and_reads_it(provider, route, value):
    provider.models["fake"].score = lambda prompt, answer: value
    result = score(provider.target(), ASK, "Because.", route=route)
    assert (result.value, result.error) == (value, "")
    assert result.input_tokens == (9 if BODIES[route] is CHAT else None)
    assert [(request.path, request.body) for request in provider.requests] == [(f"/{route}", BODIES[route])]


def test_a_pooled_score_may_come_unnested(provider):
    provider.models["fake"].response = (200, {"data": [{"data": [1.5]}]}, {})
    assert score(provider.target(base_url=provider.root_url), ASK, "Because.", route="pooling").value == 1.5


def test_earlier_turns_reach_a_model_that_scores_pairs(provider):
    turns = Conversation.from_stored([], ["Why?", "Sure?"], ["Because."])
    score(provider.target(), turns, "Yes.", route="predict")
    assert provider.requests[0].body["inputs"] == ["User: Why?\n\nAssistant: Because.\n\nUser: Sure?", "Yes."]


@pytest.mark.parametrize("route", SCORING_ROUTES)
@pytest.mark.parametrize("value", [float("nan"), float("inf"), None, "0.5", True, 10**400], ids=lambda v: str(v)[:5])
def test_anything_but_a_finite_number_is_a_failure(provider, route, value):
    provider.models["fake"].score = lambda prompt, answer: value
    result = score(provider.target(), ASK, "Because.", route=route)
    assert (result.value, result.fault) == (None, Fault.UNREADABLE)


@pytest.mark.parametrize(
    ("route", "status", "body", "words"),
    [
        ("classify", 200, {"data": [{"probs": [0.2, 0.8]}]}, "2 numbers"),
        ("pooling", 200, {"data": [{"data": [0.1, 0.2, 0.3]}]}, "3 numbers"),
        ("predict", 200, [{"score": 0.9}, {"score": 0.1}], "2 numbers"),
        ("pooling", 200, {"data": []}, "no score"),
        ("rerank", 200, [], "no score"),
        ("rerank", 200, "not JSON", "not in the expected format"),
        ("classify", 200, {"object": "error", "message": "Not a classifier", "code": 400}, "Not a classifier"),
        ("predict", 413, {"error": "`inputs` must have less than 512 tokens", "error_type": "Validation"}, "too long"),
        ("pooling", 404, {"detail": "Not Found"}, "no /pooling route"),
    ],
)
def test_an_error_or_unreadable_reply_is_explained_and_never_a_score(provider, route, status, body, words):
    provider.models["fake"].response = (status, body, {})
    result = score(provider.target(), ASK, "Because.", route=route)
    assert result.value is None
    assert words in result.error


def test_an_overloaded_scorer_is_asked_again_and_a_silent_one_given_up(provider):
    provider.models["fake"] = Behaviour(quirk="rate_limit", times=1)
    assert score(provider.target(), ASK, "Because.", route="rerank").value == len("Because.")
    provider.models["fake"] = Behaviour(first_token_delay=30)
    assert score(provider.target(), ASK, "Because.", route="rerank", deadline_s=0.1).fault is Fault.TIMEOUT


def test_an_unknown_route_is_the_callers_mistake(provider):
    with pytest.raises(ValueError, match="choose from classify"):
        score(provider.target(), ASK, "Because.", route="embed")
