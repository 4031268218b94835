"""The one HTTP client that every model call shares.

Requests run on an event loop in a background thread while their callers wait. A blocked socket read cannot be
interrupted, but a task can be cancelled at any moment, and that hangs up, so that the provider stops billing.
"""

import asyncio
import concurrent.futures
import json
import os
import random
import re
import threading
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Coroutine
from contextlib import asynccontextmanager
from http.cookiejar import CookieJar, DefaultCookiePolicy
from typing import Any, TypeVar

import httpx2
import openai

from providers import faults
from providers.calls import CallError, Fault, Target
from providers.presets import preset_named

T = TypeVar("T")

ATTEMPTS = 3
FIRST_BACKOFF_S = 0.5
CONNECT_TIMEOUT_S = 10
POLL_S = 0.05
# A streamed token takes some 300 bytes on the wire, so this is about 200,000 of them.
MAX_RESPONSE_BYTES = 64 * 2**20
_PASSING = {Fault.RATE_LIMITED, Fault.SERVER_ERROR, Fault.CUT_OFF}


class Stopped(Exception):
    """The caller asked for the call to end."""


class _LimitedStream(httpx2.AsyncByteStream):
    def __init__(self, stream: httpx2.AsyncByteStream) -> None:
        self.stream = stream

    async def __aiter__(self) -> AsyncIterator[bytes]:
        size = 0
        async for piece in self.stream:
            size += len(piece)
            if size > MAX_RESPONSE_BYTES:
                raise CallError(Fault.TOO_LARGE)
            yield piece

    async def aclose(self) -> None:
        await self.stream.aclose()


async def _limit_size(response: httpx2.Response) -> None:
    assert isinstance(response.stream, httpx2.AsyncByteStream)
    response.stream = _LimitedStream(response.stream)


class _Shared:
    def __init__(self) -> None:
        self.http = httpx2.AsyncClient(
            follow_redirects=False,
            cookies=CookieJar(DefaultCookiePolicy(allowed_domains=[])),
            limits=httpx2.Limits(max_connections=None, max_keepalive_connections=20),
            event_hooks={"response": [_limit_size]},
        )
        self.loop = asyncio.new_event_loop()
        threading.Thread(target=self.loop.run_forever, name="model-calls", daemon=True).start()


_by_process: dict[int, _Shared] = {}
_lock = threading.Lock()


def _shared() -> _Shared:
    # A forked worker inherits the object, but not its thread.
    pid = os.getpid()
    if pid not in _by_process:
        with _lock:
            if pid not in _by_process:
                _by_process[pid] = _Shared()
    return _by_process[pid]


class _Client(openai.AsyncOpenAI):
    """Sends only the headers that it is given: the SDK's own carry OPENAI_* variables to whichever server is called."""

    @property
    def default_headers(self) -> dict[str, str | openai.Omit]:
        # Without compression, the size limit bounds memory too.
        return {"Accept": "application/json", "Content-Type": "application/json", "Accept-Encoding": "identity"}


def run(call: Coroutine[Any, Any, T], deadline_s: float, poll: Callable[[], None] | None = None) -> T:
    """Wait for `call`, running `poll` on this thread meanwhile. The deadline, or an exception in `poll`, cancels it."""
    give_up_at = time.monotonic() + deadline_s
    future = asyncio.run_coroutine_threadsafe(call, _shared().loop)
    try:
        while not concurrent.futures.wait([future], POLL_S).done:
            if poll:
                poll()
            if time.monotonic() >= give_up_at:
                raise CallError(Fault.TIMEOUT, f"The limit is {deadline_s:g} seconds.")
        return future.result()
    finally:
        future.cancel()


async def with_retries(
    attempt: Callable[[], Awaitable[T]],
    deadline_s: float,
    attempts: int = ATTEMPTS,
    may_repeat: Callable[[], bool] = lambda: True,
) -> T:
    """The only retry layer: for faults that pass, and only while the wait fits into the deadline."""
    give_up_at = time.monotonic() + deadline_s
    for number in range(attempts - 1):
        try:
            return await attempt()
        except CallError as error:
            wait = max(error.retry_after_s or 0, FIRST_BACKOFF_S * 2**number * random.uniform(1, 1.5))
            if error.fault not in _PASSING or not may_repeat() or time.monotonic() + wait >= give_up_at:
                raise
        await asyncio.sleep(wait)
    return await attempt()


@asynccontextmanager
async def request(target: Target, path: str, body: dict[str, Any] | None = None) -> AsyncIterator[httpx2.Response]:
    """POST `body`, or GET without one, and yield the unread response. Every fault becomes a CallError."""
    url = parse_base_url(target.base_url)
    client = _Client(
        base_url=url.copy_with(query=None, fragment=None),
        api_key="unused",
        max_retries=0,
        timeout=httpx2.Timeout(None, connect=CONNECT_TIMEOUT_S),
        http_client=_shared().http,
    )
    options: openai.RequestOptions = {"headers": _headers(target), "params": dict(url.params)}
    response: Any
    try:
        if body is None:
            response = await client.get(path, cast_to=httpx2.Response, options=options)
        else:
            response = await client.post(
                path, cast_to=httpx2.Response, content=_encode(body), options=options, stream=True
            )
        try:
            if faults.is_web_page(response):
                raise CallError(Fault.WEB_PAGE)
            yield response
        finally:
            await response.aclose()
    except openai.APIStatusError as error:
        raise faults.error_from_response(error.response, target) from None
    except (openai.APIConnectionError, httpx2.HTTPError, OSError) as error:
        raise faults.error_from_network(error) from None


async def fetch_json(target: Target, path: str, body: dict[str, Any] | None = None) -> Any:
    async with request(target, path, body) as response:
        return parse_json(await response.aread(), target)


def parse_json(data: str | bytes, target: Target) -> Any:
    """The JSON of a successful response or event, which may yet hold an error."""
    try:
        parsed = json.loads(data)
    except (ValueError, RecursionError):
        raise CallError(Fault.UNREADABLE) from None
    if isinstance(parsed, dict) and (parsed.get("error") or parsed.get("object") == "error"):
        raise faults.error_from_body(parsed, target)
    return parsed


def parse_base_url(base_url: str) -> httpx2.URL:
    try:
        url = httpx2.URL(base_url.strip())
        host = url.host
    except (httpx2.InvalidURL, ValueError):
        raise CallError(Fault.BAD_URL) from None
    if "<" in base_url:
        raise CallError(Fault.BAD_URL, "Fill in the part in angle brackets.")
    if url.scheme not in ("http", "https") or not host or url.userinfo or not 0 <= (url.port or 0) < 2**16:
        raise CallError(Fault.BAD_URL)
    return url


def _encode(body: dict[str, Any]) -> bytes:
    try:
        return faults.storable(json.dumps(body, ensure_ascii=False, allow_nan=False)).encode()
    except (TypeError, ValueError):
        raise CallError(Fault.REJECTED, "A setting cannot be written as JSON, so nothing was sent.") from None


def _headers(target: Target) -> dict[str, Any]:
    given = {**preset_named(target.preset).auth_headers(target.api_key.strip()), **target.headers}
    headers = {name.title(): str(value).strip() for name, value in given.items()}
    for name, value in headers.items():
        if not re.fullmatch(r"[\w.-]+", name, re.ASCII) or not (value.isascii() and value.isprintable()):
            raise CallError(Fault.BAD_HEADER)
    return {"Authorization": openai.Omit(), "User-Agent": "Palate", **headers}
