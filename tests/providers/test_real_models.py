from dataclasses import replace

import pytest

from providers.calls import Fault, Outcome
from providers.client import complete
from providers.conversations import Conversation
from providers.diagnosis import check_connection, list_models
from providers.scoring import score

pytestmark = pytest.mark.real_model

QUESTION = Conversation.from_question("What is the capital of France?")
STORY = Conversation.from_question("Write a long story about a lighthouse.")


def capped(target, max_tokens):
    return replace(target, settings={"temperature": 0, "max_tokens": max_tokens})


@pytest.mark.parametrize("server", ["smollm_135m", "smollm_360m"])
def test_a_real_model_answers_and_counts_its_tokens(server, request):
    target = request.getfixturevalue(server)
    result = complete(capped(target, 200), QUESTION)
    assert (result.outcome, result.served_model) == (Outcome.COMPLETE, target.model)
    assert "Paris" in result.text
    assert result.input_tokens > 10
    assert result.output_tokens > 1


def test_a_real_model_streams_until_its_cap(smollm_135m):
    shown = []
    result = complete(capped(smollm_135m, 40), STORY, on_text=shown.append)
    assert (result.outcome, result.output_tokens) == (Outcome.TRUNCATED, 40)
    assert len(shown) > 1
    assert all(result.text.startswith(part) for part in shown)


def test_a_real_model_can_be_stopped(smollm_135m):
    shown = []
    result = complete(capped(smollm_135m, 2000), STORY, on_text=shown.append, should_stop=lambda: bool(shown))
    assert result.outcome is Outcome.CANCELLED


def test_a_prompt_beyond_a_real_context_is_called_too_long(smollm_135m):
    assert complete(smollm_135m, Conversation.from_question("word " * 6000)).fault is Fault.TOO_LONG


def test_a_long_prompt_is_not_taken_for_cut_when_a_real_server_has_it_in_its_cache(smollm_135m):
    long = Conversation.from_question("The report shows steady growth. " * 90)
    first, second = (complete(capped(smollm_135m, 1), long) for _ in range(2))
    assert (first.fault, second.fault) == (None, None)
    assert second.input_tokens == first.input_tokens


def test_a_real_server_passes_the_check_and_lists_its_model(smollm_135m):
    assert check_connection(capped(smollm_135m, 30)).ok
    assert list_models(smollm_135m) == ["smollm-135m"]


def test_the_check_notices_that_llama_server_answers_to_any_name(smollm_135m):
    diagnosis = check_connection(replace(capped(smollm_135m, 5), model="another"))
    assert "The server says that “smollm-135m” answered." in diagnosis.warnings


def test_the_check_finds_the_right_path_on_a_real_server(smollm_135m):
    diagnosis = check_connection(replace(smollm_135m, base_url=smollm_135m.base_url.replace("/v1", "/wrong")))
    assert diagnosis.fault is Fault.WRONG_PATH
    assert diagnosis.message.endswith(f"Try {smollm_135m.base_url}")


def test_a_real_scorer_prefers_the_answer_to_the_question(minilm_scorer):
    good, bad = (
        score(minilm_scorer, QUESTION, answer, route="rerank").value
        for answer in ("Paris is the capital of France.", "Boil the pasta for nine minutes.")
    )
    assert good > bad


def test_a_real_scorer_gives_no_score_to_an_answer_that_it_cannot_read_whole(minilm_scorer):
    result = score(minilm_scorer, QUESTION, "word " * 1000, route="rerank")
    assert (result.value, result.fault) == (None, Fault.TOO_LONG)
