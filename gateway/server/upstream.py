"""Sending a request on to a provider."""

from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager

import httpx2
from pydantic_core import to_json

from gateway.server.bodies import Body, asking_for_usage, asks_for_usage
from providers import transport
from providers.calls import CallError, Fault, Target

PATH = "chat/completions"
KEPT_CONNECTIONS = 20


class Upstream:
    def __init__(self) -> None:
        # A TLS handshake for each request would add more delay than all the rest of the gateway.
        self._keeping = transport.new_client(kept_connections=KEPT_CONNECTIONS)
        self._fresh = transport.new_client()
        self._without_stream_options: set[tuple[str, str]] = set()  # Base URLs and models.

    async def aclose(self) -> None:
        await self._keeping.aclose()
        await self._fresh.aclose()

    @asynccontextmanager
    async def ask(self, target: Target, body: Body) -> AsyncIterator[httpx2.Response]:
        """Yield the unread response. Leaving hangs up. Every fault becomes a CallError."""
        async with AsyncExitStack() as stack:
            yield await self._send_for_usage(target, body, stack)

    async def _send_for_usage(self, target: Target, body: Body, stack: AsyncExitStack) -> httpx2.Response:
        """Most providers count a stream's tokens only when asked to, and a few refuse the question."""
        where = (target.base_url, target.model)
        if not body.get("stream") or asks_for_usage(body) or where in self._without_stream_options:
            return await self._send(target, body, stack)
        try:
            return await self._send(target, asking_for_usage(body), stack)
        except CallError as error:
            if not error.rejects_stream_options or "stream_options" in body:
                raise
        response = await self._send(target, body, stack)
        self._without_stream_options.add(where)
        return response

    async def _send(self, target: Target, body: Body, stack: AsyncExitStack) -> httpx2.Response:
        content = to_json(body)
        try:
            return await stack.enter_async_context(transport.exchange(self._keeping, target, PATH, content))
        except CallError as error:
            # A server may close a kept connection just as the request goes out.
            if error.fault is not Fault.CUT_OFF:
                raise
        return await stack.enter_async_context(transport.exchange(self._fresh, target, PATH, content))
