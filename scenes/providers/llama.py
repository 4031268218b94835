"""Real models behind llama.cpp's server, for tests and benchmarks.

with llama_server("smollm-135m") as target:
    complete(target, messages)
"""

import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import httpx2
import platformdirs
import pytest

from providers.calls import Target
from scenes import needs
from scenes.services import free_port

CHAT_MODELS = {
    "smollm-135m": "HuggingFaceTB/SmolLM2-135M-Instruct",
    "smollm-360m": "HuggingFaceTB/SmolLM2-360M-Instruct",
}
# Trained to score relevance, not helpfulness, but served just as a small reward model is: on the `rerank` route.
SCORERS = {"minilm-scorer": "cross-encoder/ms-marco-MiniLM-L6-v2"}
START_TIMEOUT_S = 120
CONTEXT_PER_SLOT = 4096
TOOLS_TEMPLATE = Path(__file__).with_name("tools.jinja")
# So small a model chats on instead of calling a tool, even one that is required. With these fields it opens a
# call (token 13 in that template), is held to the tool's schema by the server's grammar, and ends its turn (token 2).
FORCED_TOOL_CALL = {"tool_choice": "required", "logit_bias": {"13": 50, "2": 100}}


def gguf_file(name):
    """The model's file in the user's cache, downloaded and converted on first use."""
    path = platformdirs.user_cache_path("palate", ensure_exists=True) / f"{name}.gguf"
    if not path.exists():
        # Renamed into place, so that an interrupted or parallel run never leaves half a file.
        with tempfile.TemporaryDirectory(dir=path.parent) as folder:
            draft = Path(folder) / path.name
            model = (CHAT_MODELS | SCORERS)[name]
            command = [sys.executable, "-m", "scenes.providers.converting", model, draft]
            subprocess.run(command, cwd=needs.ROOT, check=True)
            draft.replace(path)
    return path


@contextmanager
def llama_server(name="smollm-135m", *, slots=2, threads=1, api_key="", options=()):
    """Serve one model on a free loopback port, and yield its Target."""
    command = [needs.program("llama-server"), "--model", gguf_file(name), "--alias", name]
    command += ["--threads", threads, "--parallel", slots, "--cache-ram", 0]
    command += ["--reranking"] if name in SCORERS else ["--ctx-size", CONTEXT_PER_SLOT * slots]
    command += options
    port = free_port()
    command += ["--host", "127.0.0.1", "--port", port, *(["--api-key", api_key] if api_key else [])]
    with (
        tempfile.TemporaryFile() as log,
        subprocess.Popen([str(part) for part in command], stdout=log, stderr=log) as process,
    ):
        try:
            if not _becomes_ready(process, port):
                log.seek(0)
                raise RuntimeError(f"llama-server did not start:\n{log.read()[-3000:].decode(errors='replace')}")
            yield Target(f"http://127.0.0.1:{port}/v1", api_key, name, preset="llamacpp")
        finally:
            process.kill()


def _becomes_ready(process, port):
    give_up_at = time.monotonic() + START_TIMEOUT_S
    with httpx2.Client(trust_env=False) as http:
        while process.poll() is None and time.monotonic() < give_up_at:
            with suppress(httpx2.TransportError):
                if http.get(f"http://127.0.0.1:{port}/health").is_success:
                    return True
            time.sleep(0.1)
    return False


def _served(name, **how):
    if not needs.RUN_ALL:
        pytest.skip("real models run only when PALATE_TEST_ALL is set")
    with llama_server(name, **how) as target:
        yield target


@pytest.fixture(scope="session")
def smollm_135m():
    yield from _served("smollm-135m")


@pytest.fixture(scope="module")
def smollm_with_tools():
    """The same call gets the same answer. A prompt found in the cache is summed in another order, so there is none."""
    options = ["--jinja", "--chat-template-file", TOOLS_TEMPLATE, "--no-cache-prompt"]
    yield from _served("smollm-135m", slots=1, options=options)


@pytest.fixture(scope="session")
def smollm_360m():
    yield from _served("smollm-360m")


@pytest.fixture(scope="session")
def minilm_scorer():
    yield from _served("minilm-scorer")
