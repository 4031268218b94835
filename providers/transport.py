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
from contextlib import AbstractAsyncContextManager, asynccontextmanager
from http.cookiejar import CookieJar, DefaultCookiePolicy
from typing import Any, TypeVar

import httpx2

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
# Without compression, the size limit bounds memory too.
_USUAL_HEADERS = {"Accept": "application/json", "Accept-Encoding": "identity", "User-Agent": "Palate"}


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


def new_client(*, kept_connections: int = 0) -> httpx2.AsyncClient:
    return httpx2.AsyncClient(
        follow_redirects=False,
        timeout=httpx2.Timeout(None, connect=CONNECT_TIMEOUT_S),
        cookies=CookieJar(DefaultCookiePolicy(allowed_domains=[])),
        limits=httpx2.Limits(max_connections=None, max_keepalive_connections=kept_connections),
        event_hooks={"response": [_limit_size]},
    )


class _ProcessClient:
    def __init__(self) -> None:
        # A server may close a kept connection just as a request goes out, and only a second, perhaps billed,
        # request could tell that from a failure. A handshake is short beside a model's answer.
        self.http = new_client(kept_connections=0)
        self.loop = asyncio.new_event_loop()
        threading.Thread(target=self.loop.run_forever, name="model-calls", daemon=True).start()


_by_process: dict[int, _ProcessClient] = {}
_lock = threading.Lock()


def _process_client() -> _ProcessClient:
    # A forked worker inherits the object, but not its thread.
    pid = os.getpid()
    if pid not in _by_process:
        with _lock:
            if pid not in _by_process:
                _by_process[pid] = _ProcessClient()
    return _by_process[pid]


def run(call: Coroutine[Any, Any, T], deadline_s: float, poll: Callable[[], None] | None = None) -> T:
    """Wait for `call`, running `poll` on this thread meanwhile. The deadline, or an exception in `poll`, cancels it."""
    give_up_at = time.monotonic() + deadline_s
    future = asyncio.run_coroutine_threadsafe(call, _process_client().loop)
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
    *,
    leaves_pauses: bool = False,
) -> T:
    """The only retry layer: for faults that pass, and only while the wait fits into the deadline.

    With `leaves_pauses`, a wait that the server names is left to the caller.
    """
    give_up_at = time.monotonic() + deadline_s
    for number in range(attempts - 1):
        try:
            return await attempt()
        except CallError as error:
            backoff = FIRST_BACKOFF_S * 2**number * random.uniform(1, 1.5)
            wait = max(error.retry_after_s or 0, backoff)
            fits_deadline = time.monotonic() + wait < give_up_at
            is_left = leaves_pauses and error.retry_after_s is not None
            if is_left or not (error.fault.is_passing and may_repeat() and fits_deadline):
                raise
        await asyncio.sleep(wait)
    return await attempt()


def request(
    target: Target, path: str, body: dict[str, Any] | None = None
) -> AbstractAsyncContextManager[httpx2.Response]:
    """POST `body`, or GET without one, through this process's shared client."""
    return exchange(_process_client().http, target, path, None if body is None else _encode(body))


@asynccontextmanager
async def exchange(
    http: httpx2.AsyncClient, target: Target, path: str, content: bytes | None
) -> AsyncIterator[httpx2.Response]:
    """POST the JSON in `content`, or GET without any, and yield the unread response. Every fault is a CallError."""
    response = await _send(http, target, path, content)
    try:
        if not response.is_success:
            await response.aread()
            raise faults.error_from_response(response, target)
        if faults.is_web_page(response):
            raise CallError(Fault.WEB_PAGE)
        yield response
    except (httpx2.HTTPError, OSError) as error:
        raise faults.error_from_network(error) from None
    finally:
        await response.aclose()


async def _send(http: httpx2.AsyncClient, target: Target, path: str, content: bytes | None) -> httpx2.Response:
    url = _url_for(target, path)
    headers = _USUAL_HEADERS | _own_headers(target)
    if content is None:
        outgoing = http.build_request("GET", url, headers=headers)
    else:
        headers.setdefault("Content-Type", "application/json")
        outgoing = http.build_request("POST", url, headers=headers, content=content)
    try:
        return await http.send(outgoing, stream=True)
    except Exception as error:  # Resolvers, proxies and TLS raise more kinds than httpx2 translates.
        raise faults.error_from_network(error) from None


def _url_for(target: Target, path: str) -> httpx2.URL:
    """`path` goes between the base URL's path and its query."""
    base = parse_base_url(target.base_url)
    base_path, question_mark, query = base.raw_path.partition(b"?")
    whole_path = base_path.removesuffix(b"/") + b"/" + path.encode()
    return base.copy_with(raw_path=whole_path + question_mark + query, fragment=None)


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
    has_valid_port = url.port is None or 0 <= url.port < 2**16
    if url.scheme not in ("http", "https") or not host or url.userinfo or not has_valid_port:
        raise CallError(Fault.BAD_URL)
    return url


def _encode(body: dict[str, Any]) -> bytes:
    try:
        return faults.storable(json.dumps(body, ensure_ascii=False, allow_nan=False)).encode()
    except (TypeError, ValueError):
        raise CallError(Fault.REJECTED, "A setting cannot be written as JSON, so nothing was sent.") from None


def _own_headers(target: Target) -> dict[str, str]:
    """The key's header, and the extra ones, which can replace it."""
    key_header = preset_named(target.preset).auth_headers(target.api_key.strip())
    given = {**key_header, **target.headers}
    headers = {name.title(): str(value).strip() for name, value in given.items()}
    for name, value in headers.items():
        is_valid_name = re.fullmatch(r"[\w.-]+", name, re.ASCII)
        if not (is_valid_name and value.isascii() and value.isprintable()):
            raise CallError(Fault.BAD_HEADER)
    return headers
