import json
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import httpx2
import openai
import pytest

from providers.calls import Fault, Target
from providers.client import complete
from providers.conversations import Conversation
from providers.scoring import score
from steering.server.bodies import MAX_BYTES
from tests.steering.tiny import CONTEXT, QUESTIONS, asking

CHAT = "/v1/chat/completions"
BODY = {"model": "guided/concise+simple", "messages": asking("Hi"), "max_tokens": 40, "seed": 3}
PICTURE = {"type": "image_url", "image_url": {"url": "data:image/png;base64,AAAA"}}


def target(client, model):
    return Target(f"{client.base_url}/v1", "", model, settings={"max_tokens": 10})


def wait_until(condition):
    give_up_at = time.monotonic() + 30
    while not condition():
        assert time.monotonic() < give_up_at
        time.sleep(0.01)


@pytest.fixture
def batches(served, monkeypatch):
    """The drafts of each batch that the server begins."""
    writers = served[1].writers
    write_steps = writers.write_steps
    begun = []

    def noting(name, drafts):
        begun.append(drafts)
        return write_steps(name, drafts)

    monkeypatch.setattr(writers, "write_steps", noting)
    return begun


def test_openais_client_gets_the_same_answer_whole_and_streamed_from_every_model(served):
    client, _ = served
    api = openai.OpenAI(base_url=f"{client.base_url}/v1", api_key="none")
    names = [model.id for model in api.models.list()]
    assert names[0] == "vanilla"
    assert len(names) == 1 + 3 * 4
    for name in names:
        whole = api.chat.completions.create(**BODY | {"model": name})
        *chunks, last = api.chat.completions.create(
            **BODY | {"model": name}, stream=True, stream_options={"include_usage": True}
        )
        assert "".join(chunk.choices[0].delta.content or "" for chunk in chunks) == whole.choices[0].message.content
        assert chunks[-1].choices[0].finish_reason == whole.choices[0].finish_reason
        assert last.usage == whole.usage


def test_the_server_tells_each_profiles_strength(served):
    client, loaded = served
    strengths = client.get("/v1/steering").json()["strengths"]
    assert list(strengths) == ["concise", "simple", "concise+simple"]
    assert strengths["concise+simple"] == loaded.writers.strengths["concise", "simple"]


def test_preferences_can_come_in_any_order(served):
    assert served[0].post(CHAT, json=BODY | {"model": "soup/simple+concise"}).json()["model"] == "soup/concise+simple"


def test_palates_judges_can_use_the_reward_models(served):
    client, loaded = served
    question = Conversation.from_question("Hi")
    result = score(target(client, "reward/concise"), question, "Hello.", route="classify")
    assert result.value == pytest.approx(loaded.score("reward/concise", asking("Hi"), "Hello."))
    assert score(target(client, "reward/blunt"), question, "Hello.", route="classify").fault is Fault.UNKNOWN_MODEL
    assert score(target(client, "reward/concise"), question, "x" * CONTEXT, route="classify").fault is Fault.TOO_LONG


def test_palate_understands_a_prompt_that_is_too_long(served):
    result = complete(target(served[0], "vanilla"), Conversation.from_question("x" * CONTEXT))
    assert result.fault is Fault.TOO_LONG


def test_an_answer_is_cut_where_the_context_ends(served):
    body = BODY | {"messages": asking("x" * (CONTEXT - 25)), "model": "vanilla", "max_tokens": 10**9}
    assert served[0].post(CHAT, json=body).json()["usage"]["total_tokens"] <= CONTEXT


@pytest.mark.parametrize(
    ("change", "status", "cause"),
    [
        ({"model": "guided/blunt"}, 404, "It serves: vanilla, prompted/concise"),
        ({"messages": []}, 400, "messages: List should have at least 1"),
        ({"messages": [{"role": "assistant", "content": "Hi"}]}, 400, "last message must be the user's"),
        ({"messages": [{"role": "user", "content": [PICTURE]}]}, 400, "reads only text"),
        ({"messages": asking("x" * MAX_BYTES)}, 413, "1 MB"),
        ({"messages": asking("\ud83d")}, 400, "Invalid JSON"),
        ({"tools": [{"type": "function"}]}, 400, "does not support `tools`"),
        ({"temperature": float("nan")}, 400, "temperature"),
        ({"max_tokens": 0}, 400, "max_tokens"),
        ({"n": 2}, 400, "n:"),
    ],
)
def test_a_refusal_names_its_cause(served, change, status, cause):
    response = served[0].post(CHAT, content=json.dumps(BODY | change))
    assert response.status_code == status
    assert cause in response.json()["error"]["message"]


def test_requests_that_wait_for_one_model_share_a_batch_and_get_their_own_answers(served, batches):
    client, _ = served

    def answer(question):
        return client.post(CHAT, json=BODY | {"messages": asking(question)}).json()["choices"][0]["message"]

    with ThreadPoolExecutor(len(QUESTIONS)) as pool:
        together = list(pool.map(answer, QUESTIONS))
    assert len(batches) < len(QUESTIONS)
    assert together == list(map(answer, QUESTIONS))


@pytest.mark.parametrize("stream", [True, False])
def test_hanging_up_stops_the_writing(served, monkeypatch, stream):
    client, loaded = served
    write_steps = loaded.writers.write_steps
    has_hung_up = threading.Event()
    drafts = []

    def held(name, batch):
        drafts.extend(batch)
        has_hung_up.wait(30)
        yield from write_steps(name, batch)

    monkeypatch.setattr(loaded.writers, "write_steps", held)
    with pytest.raises(httpx2.ReadTimeout):
        client.post(CHAT, json=BODY | {"stream": stream}, timeout=httpx2.Timeout(30, read=2))
    wait_until(lambda: client.get("/v1/steering").json()["under_way"] == 0)
    has_hung_up.set()
    monkeypatch.undo()
    assert client.post(CHAT, json=BODY).json()["usage"]["completion_tokens"] > 1
    assert [(draft.finish, draft.tokens) for draft in drafts] in ([], [("cancelled", [])])


def test_a_batch_that_fails_says_so_and_the_next_one_is_written(served, monkeypatch):
    client, loaded = served

    def failing(name, drafts):
        raise MemoryError
        yield

    monkeypatch.setattr(loaded.writers, "write_steps", failing)
    assert client.post(CHAT, json=BODY).status_code == 500
    assert '"server_error"' in client.post(CHAT, json=BODY | {"stream": True}).text
    monkeypatch.undo()
    assert client.post(CHAT, json=BODY).status_code == 200


def test_a_full_server_refuses_at_once(served, monkeypatch):
    monkeypatch.setattr("steering.server.batching.MOST_AT_ONCE", 0)
    assert served[0].post(CHAT, json=BODY).status_code == 429
