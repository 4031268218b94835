"""A fake OpenAI-compatible provider on loopback, for tests and benchmarks.

with FakeProvider({"quick": Behaviour("Hello."), "broken": Behaviour(quirk="mid_stream_error")}) as provider:
    complete(provider.target("quick"), messages)
"""

import json
import select
import threading
import time
from collections.abc import Callable
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from providers.calls import Target
from scenes.providers import quirks

# Quirks that depend on the request; the others are in quirks.STREAMS and quirks.RESPONSES.
OTHER_QUIRKS = {"ignores_stream", "rejects_stream_options", "mislabelled_stream"}
SCORING_ROUTES = {"/pooling", "/classify", "/predict", "/rerank"}


@dataclass
class Behaviour:
    text: str | Callable[[list[dict]], str] = "A plain answer from the fake provider."
    token_delay: float = 0.0
    first_token_delay: float = 0.0
    quirk: str = ""
    # The quirk, or `response`, applies to this many requests, and then the model behaves. None is for ever.
    times: int | None = None
    retry_after: str | None = None
    served_model: str | None = None
    # As Ollama does, it reads at most this many tokens of a prompt, and tells nobody.
    context: int | None = None
    # Fields that replace or join the token counts.
    usage: dict = field(default_factory=dict)
    # In place of a named quirk: a stream's events, or (status, body, headers).
    events: list | None = None
    response: tuple | None = None
    # For the scoring routes: a function of the prompt and the answer.
    score: Callable[[str, str], float] = lambda prompt, answer: float(len(answer))

    def __post_init__(self):
        if self.quirk not in {*quirks.STREAMS, *quirks.RESPONSES, *OTHER_QUIRKS}:
            raise ValueError(f"unknown quirk {self.quirk!r}")


@dataclass
class Request:
    path: str
    headers: dict  # Names are in lower case.
    body: dict
    at: float = field(default_factory=time.monotonic)
    hung_up: threading.Event = field(default_factory=threading.Event)

    @property
    def model(self):
        return self.body.get("model")

    @property
    def messages(self):
        return self.body.get("messages", [])


class FakeProvider:
    """Serves `models`, a dict from name to Behaviour that may be changed while it runs."""

    def __init__(self, models=None, *, api_key="", tls=None, port=0):
        self.models = {"fake": Behaviour()} if models is None else models
        self.api_key = api_key
        self.lists_models = True
        # As when a server closes a connection unannounced, just as the next request arrives on it.
        self.drops_used_connections = False
        self.requests = []
        self.active = 0
        self.peak_concurrency = 0
        self.lock = threading.Lock()
        self.closing = threading.Event()
        self._server = _Server(("127.0.0.1", port), _Handler)
        self._server.provider = self
        if tls:
            self._server.socket = tls.wrap_socket(self._server.socket, server_side=True)
        self.root_url = f"{'https' if tls else 'http'}://127.0.0.1:{self._server.server_port}"
        self.base_url = f"{self.root_url}/v1"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *exception):
        self.closing.set()
        self._server.shutdown()
        self._server.server_close()

    def target(self, model="fake", **fields):
        return Target(**{"base_url": self.base_url, "api_key": self.api_key, "model": model, **fields})

    def requests_for(self, model):
        return [request for request in self.requests if request.model == model]


class _Server(ThreadingHTTPServer):
    request_queue_size = 512


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    was_used = False

    def log_message(self, *arguments):
        pass

    def handle(self):
        with suppress(OSError):
            super().handle()

    def do_POST(self):
        self.provider = provider = self.server.provider
        if provider.closing.is_set() or (self.was_used and provider.drops_used_connections):
            raise ConnectionAbortedError
        self.was_used = True
        length = int(self.headers.get("Content-Length", 0))
        sent = self.rfile.read(length)
        if len(sent) < length:  # The client died after the headers, so it has asked nothing.
            raise ConnectionAbortedError
        body = json.loads(sent or "{}")
        self.seen = Request(self.path, {name.lower(): value for name, value in self.headers.items()}, body)
        with provider.lock:
            self.earlier = len(provider.requests_for(self.seen.model))
            provider.requests.append(self.seen)
        try:
            self.route(self.path.partition("?")[0])
        except OSError:
            self.seen.hung_up.set()
            raise

    do_GET = do_POST

    def route(self, path):
        provider, seen = self.provider, self.seen
        if path not in {"/v1/chat/completions", *SCORING_ROUTES, *["/v1/models"] * provider.lists_models}:
            return self.respond(404, {"detail": "Not Found"}, {})
        key = seen.headers.get("api-key") or seen.headers.get("authorization", "").removeprefix("Bearer ")
        if provider.api_key and key != provider.api_key:
            return self.respond(*quirks.error(401, f"Incorrect API key provided: {key}.", "invalid_api_key"))
        if path == "/v1/models":
            return self.respond(200, {"object": "list", "data": [{"id": name} for name in provider.models]}, {})
        # Text Embeddings Inference serves one model, and its requests name none.
        behaviour = provider.models.get(seen.body.get("model", next(iter(provider.models), None)))
        if behaviour is None:
            return self.respond(*quirks.error(404, f"The model `{seen.model}` does not exist.", "model_not_found"))
        with self.counted():
            self.pause(behaviour.first_token_delay)
            self.answer(path, behaviour)

    @contextmanager
    def counted(self):
        with self.provider.lock:
            self.provider.active += 1
            self.provider.peak_concurrency = max(self.provider.peak_concurrency, self.provider.active)
        self.counting = True
        try:
            yield
        finally:
            self.stop_counting()

    def stop_counting(self):
        """Called before the last bytes go out, so that a client's next request never overlaps this one."""
        with self.provider.lock:
            self.provider.active -= getattr(self, "counting", False)
        self.counting = False

    def answer(self, path, behaviour):
        acting = behaviour.times is None or self.earlier < behaviour.times
        quirk = behaviour.quirk if acting else ""
        if acting and (response := behaviour.response or quirks.RESPONSES.get(quirk)):
            status, body, headers = response
            wait = {"Retry-After": behaviour.retry_after} if behaviour.retry_after else {}
            return self.respond(status, body, headers | wait)
        if path in SCORING_ROUTES:
            return self.respond(200, _scored(path, self.seen.body, behaviour.score), {})
        if quirk == "rejects_stream_options" and "stream_options" in self.seen.body:
            return self.respond(*quirks.error(400, "Unrecognized request argument supplied: stream_options"))
        return self.chat(behaviour, quirk)

    def chat(self, behaviour, quirk):
        messages, body = self.seen.messages, self.seen.body
        text = behaviour.text(messages) if callable(behaviour.text) else behaviour.text
        model = behaviour.served_model or self.seen.model
        # One token a word.
        sent = sum(len(str(message["content"]).split()) for message in messages)
        usage = {
            "prompt_tokens": min(sent, behaviour.context or sent),
            "completion_tokens": len(text.split()),
            **behaviour.usage,
        }
        if quirk == "ignores_stream" or not body.get("stream"):
            choice = {"index": 0, "message": {"role": "assistant", "content": text}, "finish_reason": "stop"}
            return self.respond(200, {"model": model, "choices": [choice], "usage": usage}, {})
        self.send_response(200)
        self.send_header("Content-Type", "text/plain" if quirk == "mislabelled_stream" else "text/event-stream")
        self.send_header("Transfer-Encoding", "chunked")
        self.end_headers()
        for event in behaviour.events or quirks.STREAMS.get(quirk, quirks.STREAMS[""])(text):
            if event is not quirks.USAGE:
                self.play(event, model, behaviour.token_delay)
            elif body.get("stream_options", {}).get("include_usage"):
                self.play({**event, "usage": usage}, model, 0)
        self.stop_counting()
        self.wfile.write(b"0\r\n\r\n")

    def play(self, event, model, token_delay):
        if event is quirks.DROP:
            raise ConnectionAbortedError
        if isinstance(event, int | float):
            return self.pause(event)
        if isinstance(event, dict):
            self.pause(token_delay)
            event = f"data: {json.dumps({'object': 'chat.completion.chunk', 'model': model, **event})}\n\n".encode()
        self.wfile.write(b"%x\r\n%s\r\n" % (len(event), event))

    def pause(self, seconds):
        """Sleep, but notice a client that hangs up, as a real server does."""
        until = time.monotonic() + seconds
        while (left := until - time.monotonic()) > 0:
            if self.provider.closing.is_set() or select.select([self.connection], [], [], min(left, 0.1))[0]:
                raise ConnectionAbortedError

    def respond(self, status, body, headers):
        data = (body if isinstance(body, str) else json.dumps(body)).encode()
        self.stop_counting()
        self.send_response(status)
        for name, value in {"Content-Type": "application/json", "Content-Length": len(data), **headers}.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(data)


def _scored(path, body, score):
    """Replies in the shapes of vLLM (/pooling, /classify) and Text Embeddings Inference (/predict, /rerank)."""
    if path == "/predict":
        return [{"label": "LABEL_0", "score": score(*body["inputs"])}]
    if path == "/rerank":
        return [{"index": index, "score": score(body["query"], text)} for index, text in enumerate(body["texts"])]
    *earlier, answer = (message["content"] for message in body["messages"])
    value = score("\n\n".join(earlier), answer)
    result = {"data": [[0.0], [value]]} if path == "/pooling" else {"label": "LABEL_0", "probs": [value]}
    return {"object": "list", "model": body["model"], "data": [{"index": 0, **result}], "usage": {"prompt_tokens": 9}}
