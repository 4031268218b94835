"""A chat model with random weights and a token for each byte, and what training makes of it."""

import json
import socket
import threading

import httpx2
import pytest
import torch
import transformers
import uvicorn
from tokenizers import Tokenizer, decoders, models, pre_tokenizers

from palate import steer_command
from steering.folder import Folder
from steering.models import load_reader, load_writer
from steering.server.app import create_app
from steering.server.served import Served

QUESTIONS = ["Why is the sky blue?", "Name a fruit.", "Wie spät ist es?", "Sum 2 and 3.", "Hi", "What is rain made of?"]
TEMPLATE = "{% for m in messages %}{{ m.role }}: {{ m.content }}<end>{% endfor %}assistant: "
SIZES = {"hidden_size": 32, "intermediate_size": 64, "num_attention_heads": 4, "num_key_value_heads": 2}
CONTEXT = 2048

torch.set_num_threads(1)  # Other tests run beside these.


def asking(question):
    return [{"role": "user", "content": question}]


def make_model(folder, kind="llama", *, template=TEMPLATE, ending="<end>", **settings):
    alphabet = [ending, *sorted(pre_tokenizers.ByteLevel.alphabet())]
    bytewise = Tokenizer(models.BPE({token: number for number, token in enumerate(alphabet)}, []))
    bytewise.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
    bytewise.decoder = decoders.ByteLevel()
    tokenizer = transformers.PreTrainedTokenizerFast(tokenizer_object=bytewise, eos_token=ending)
    tokenizer.chat_template = template
    tokenizer.save_pretrained(folder)
    torch.manual_seed(0)
    tokens = {"vocab_size": len(alphabet), "eos_token_id": 0, "bos_token_id": 0, "pad_token_id": None}
    shape = {"num_hidden_layers": 4, "max_position_embeddings": CONTEXT, "initializer_range": 0.3, **SIZES}
    config = transformers.AutoConfig.for_model(kind, **(tokens | shape | settings))
    transformers.AutoModelForCausalLM.from_config(config).save_pretrained(folder)
    return folder


def train(model, out, *options, questions=QUESTIONS):
    prompts = out.parent / "prompts.jsonl"
    prompts.write_text("".join(json.dumps({"prompt": question}) + "\n" for question in questions))
    files = ["--model", model, "--prompts", prompts, "--out", out]
    steer_command.main(["train", *map(str, files), "--samples", "2", "--max-tokens", "8", *map(str, options)])
    return Folder(out)


@pytest.fixture(scope="session")
def model_folder(tmp_path_factory):
    """In single precision, so that two ways to one result can be compared closely."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("steering.models._precision", lambda: torch.float32)
        patch.setattr("steering.training.guide.FEWEST_STEPS", 60)
        yield make_model(tmp_path_factory.mktemp("model"))


@pytest.fixture(scope="session")
def writer(model_folder):
    return load_writer(str(model_folder))


@pytest.fixture(scope="session")
def reader(model_folder):
    return load_reader(str(model_folder), whole=False)


@pytest.fixture(scope="session")
def trained(model_folder, tmp_path_factory):
    out = tmp_path_factory.mktemp("run") / "out"
    return train(model_folder, out, "--prefer", "concise", "--prefer", "Expertise: simple")


@pytest.fixture(scope="module")
def served(trained):
    """A client of the server, and what that has loaded."""
    loaded = Served(trained)
    server = uvicorn.Server(uvicorn.Config(create_app(loaded), log_config=None, ws="none"))
    with socket.create_server(("127.0.0.1", 0)) as listener:
        thread = threading.Thread(target=server.run, args=([listener],))
        thread.start()
        address = f"http://127.0.0.1:{listener.getsockname()[1]}"
        with httpx2.Client(base_url=address, trust_env=False, timeout=60) as client:
            yield client, loaded
        server.should_exit = True
        thread.join()
