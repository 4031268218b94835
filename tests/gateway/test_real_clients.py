"""Real clients, through `palate gateway`, to a real model. Each answer must equal that of a direct call."""

import json
import os
import socket
import subprocess
from dataclasses import dataclass

import httpx2
import openai
import pytest
from openai.lib.streaming.chat import ChatCompletionStreamState

from scenes import needs
from scenes.installation import installation_under_test
from scenes.providers.llama import FORCED_TOOL_CALL, smollm_with_tools  # noqa: F401
from scenes.services import free_port, wait_until

pytestmark = pytest.mark.real_model

STUDY = "everyday"
MODEL_NAME = "Small"
QUESTIONS = ("What is the capital of France?", "Name a river in that city.")
MAX_TOKENS = 12
CITIES = ["Paris", "Oslo"]
WEATHER_TOOL = {
    "type": "function",
    "function": {
        "name": "get_weather",
        "description": "Today's weather in a city.",
        "strict": True,
        "parameters": {
            "type": "object",
            "properties": {"city": {"type": "string", "enum": CITIES}},
            "required": ["city"],
            "additionalProperties": False,
        },
    },
}
ADOPT = """
from accounts.models import Person
from accounts.tokens import issue_token
from scenes.plans import adopt
from studies.models import Contestant

person, model = Person.objects.get(), Contestant.objects.get()
adopt(model.study, model, by=person)
print(issue_token(person, name="Chat", scope="gateway"))
"""


@dataclass
class Server:
    base_url: str
    key: str
    model: str

    def client(self):
        http = httpx2.Client(trust_env=False)
        return openai.OpenAI(base_url=self.base_url, api_key=self.key, max_retries=0, http_client=http)

    def stream(self, messages, **fields):
        """The completion as the official client puts it together, and how many chunks it came in."""
        fields = {"temperature": 0, "max_tokens": MAX_TOKENS, "stream_options": {"include_usage": True}} | fields
        with self.client() as client:
            chunks = list(client.chat.completions.create(model=self.model, messages=messages, stream=True, **fields))
        state = ChatCompletionStreamState()
        for chunk in chunks:
            state.handle_chunk(chunk)
        return state.current_completion_snapshot, len(chunks)


@pytest.fixture(scope="module")
def direct(smollm_with_tools):  # noqa: F811
    return Server(smollm_with_tools.base_url, "none", smollm_with_tools.model)


@pytest.fixture(scope="module")
def gateway(direct, tmp_path_factory):
    with installation_under_test(tmp_path_factory.mktemp("palate")) as palate:
        palate.env["PYTHONPATH"] = str(needs.ROOT)
        palate.run("adduser", "member@example.org")
        palate.run("addmodel", MODEL_NAME, "--study", STUDY, "--url", direct.base_url, "--model", direct.model)
        token = palate.run("shell", "--no-imports", "--command", ADOPT).stdout.strip()
        port = free_port()
        process = palate.start("gateway", "gateway", "--port", port)

        def is_up():
            assert process.poll() is None, palate.log
            return socket.create_connection(("127.0.0.1", port)).close() is None

        wait_until(is_up, seconds=120, what="the gateway")
        yield Server(f"http://127.0.0.1:{port}/v1", token, STUDY)


def converse(server):
    """Each turn's text and token counts."""
    messages, turns = [], []
    for question in QUESTIONS:
        messages.append({"role": "user", "content": question})
        completion, chunks = server.stream(messages)
        text = completion.choices[0].message.content
        assert text
        assert chunks > 2
        messages.append({"role": "assistant", "content": text})
        turns.append((text, completion.usage.prompt_tokens, completion.usage.completion_tokens))
    return turns


@pytest.fixture(scope="module")
def direct_turns(direct):
    return converse(direct)


def test_the_openai_client_holds_a_streamed_conversation(gateway, direct_turns):
    with gateway.client() as client:
        assert [model.id for model in client.models.list()] == [STUDY]
    assert converse(gateway) == direct_turns


def use_the_tool(server):
    """The call that the model makes, and its answer once it has the tool's result."""
    messages = [{"role": "user", "content": "What is the weather in Paris?"}]
    calling, _ = server.stream(messages, tools=[WEATHER_TOOL], max_tokens=200, **FORCED_TOOL_CALL)
    assert calling.choices[0].finish_reason == "tool_calls"
    (call,) = calling.choices[0].message.tool_calls
    function = {"name": call.function.name, "arguments": call.function.arguments}
    messages += [
        {"role": "assistant", "tool_calls": [{"id": call.id, "type": call.type, "function": function}]},
        {"role": "tool", "tool_call_id": call.id, "content": "It is 19 degrees and sunny."},
    ]
    answering, _ = server.stream(messages, tools=[WEATHER_TOOL], tool_choice="none")
    assert call.id
    return function, answering.choices[0].message.content, answering.usage.prompt_tokens


def test_a_real_models_tool_call_and_its_result_pass_through_whole(gateway, direct):
    function, answer, prompt_tokens = use_the_tool(gateway)
    assert function["name"] == "get_weather"
    assert json.loads(function["arguments"]) in [{"city": city} for city in CITIES]
    assert answer
    assert (function, answer, prompt_tokens) == use_the_tool(direct)


def test_the_llm_command_holds_a_streamed_conversation(gateway, direct_turns, tmp_path):
    program = needs.program("llm")
    model = {"model_id": "palate", "model_name": STUDY, "api_base": gateway.base_url, "api_key_name": "palate"}
    (tmp_path / "extra-openai-models.yaml").write_text(json.dumps([model]))
    (tmp_path / "keys.json").write_text(json.dumps({"palate": gateway.key}))
    env = {"PATH": os.environ["PATH"], "HOME": str(tmp_path), "LLM_USER_PATH": str(tmp_path)}
    options = ["--model", "palate", "--option", "temperature", "0", "--option", "max_tokens", str(MAX_TOKENS)]
    typed = "".join(f"{line}\n" for line in [*QUESTIONS, "exit"])

    chat = subprocess.run(
        [program, "chat", *options], input=typed, env=env, capture_output=True, text=True, timeout=120
    )

    assert chat.returncode == 0, chat.stderr
    first, second = (text for text, *_ in direct_turns)
    assert f"> {first}\n> {second}\n" in chat.stdout
