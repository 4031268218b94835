"""Passing a provider's reply to the client, whole or as it streams."""

import asyncio
import json
from collections.abc import AsyncGenerator, Mapping
from contextlib import aclosing, suppress
from typing import Any

import httpx2
from django.conf import settings
from pydantic_core import to_json
from starlette.datastructures import Headers
from starlette.types import Send

from gateway.server.bodies import Body, asks_for_usage
from gateway.server.errors import GatewayError
from gateway.server.meters import Meter
from providers import transport
from providers.calls import CallError, Fault, Target
from providers.client import USAGE_GRACE_S

DONE = "[DONE]"
MAX_EVENT_BYTES = 16 * 2**20  # A model may send a picture in one.
LAST_WORDS_SECONDS = 5
_STREAM_HEADERS = {
    "Content-Type": "text/event-stream; charset=utf-8",
    "Cache-Control": "no-cache",
    "X-Accel-Buffering": "no",  # Or nginx holds the stream back.
}


class Outlet:
    """The client's end. Its status and headers go out with the first byte, so until then another model may answer."""

    def __init__(self, send: Send) -> None:
        self._send = send
        self.headers: Mapping[str, str] = {}
        self.has_begun = False
        self.has_ended = False

    async def send_whole(self, content: bytes) -> None:
        await self._begin({"Content-Type": "application/json", "Content-Length": str(len(content))})
        await self._write(content, is_last=True)

    async def send_event(self, data: str, *, is_last: bool = False) -> None:
        if not self.has_begun:
            await self._begin(_STREAM_HEADERS)
        lines = data.replace("\n", "\ndata: ")
        await self._write(f"data: {lines}\n\n".encode(), is_last=is_last)

    async def break_off(self, error: GatewayError) -> None:
        """A stream's status is gone, so the error is an event, at which OpenAI's clients raise."""
        if not self.has_ended:
            with suppress(TimeoutError):
                async with asyncio.timeout(LAST_WORDS_SECONDS):
                    await self.send_event(to_json(error.to_json()).decode(), is_last=True)

    async def _begin(self, headers: Mapping[str, str]) -> None:
        self.has_begun = True
        raw = Headers({**headers, **self.headers}).raw
        await self._send({"type": "http.response.start", "status": 200, "headers": raw})

    async def _write(self, content: bytes, *, is_last: bool) -> None:
        self.has_ended = is_last
        await self._send({"type": "http.response.body", "body": content, "more_body": not is_last})


class Passage:
    """One reply on its way. `deadline` is the caller's, and is moved on for as long as the model keeps writing."""

    def __init__(self, asked: Body, target: Target, meter: Meter, outlet: Outlet, deadline: asyncio.Timeout) -> None:
        self.asked = asked
        self.target = target
        self.meter = meter
        self.outlet = outlet
        self.deadline = deadline

    async def pass_on(self, response: httpx2.Response) -> None:
        is_json = "json" in response.headers.get("content-type", "").lower()
        if self.asked.get("stream") and not is_json:
            await self._pass_stream(response)
            return
        content = await response.aread()
        whole = self._parse(content)
        if not isinstance(whole.get("choices"), list):
            raise CallError(Fault.UNREADABLE)
        self.meter.read(whole)
        if self.asked.get("stream"):  # The server has ignored that, and the client would show nothing.
            await self.outlet.send_event(json.dumps(_as_chunk(whole)))  # `to_json` refuses half an emoji.
            await self._finish()
        else:
            await self.outlet.send_whole(content)

    @property
    def is_complete(self) -> bool:
        """Every choice has finished, so at most the token counts are still to come."""
        choices = self.asked.get("n")
        return len(self.meter.finished_choices) >= (max(choices, 1) if isinstance(choices, int) else 1)

    async def _pass_stream(self, response: httpx2.Response) -> None:
        async with aclosing(_events_of(response)) as events:
            async for data in events:
                if data.strip() == DONE:
                    break
                await self._pass_chunk(data)
            else:
                if not self.is_complete:
                    raise CallError(Fault.CUT_OFF)
            if not self.outlet.has_begun:
                raise CallError(Fault.CUT_OFF)
            await self._finish()
            # Reading to the end lets the connection be used again.
            self._allow(transport.POLL_S)
            async for _ in events:
                pass

    async def _pass_chunk(self, data: str) -> None:
        chunk = self._parse(data)
        self.meter.read(chunk)
        self._allow(settings.CALL_SECONDS)
        # Clients that have not asked for the counts expect a choice in every chunk.
        is_only_usage = chunk.get("usage") and not chunk.get("choices")
        if not is_only_usage or asks_for_usage(self.asked):
            await self.outlet.send_event(data)
        if self.is_complete:
            self._allow(USAGE_GRACE_S)

    async def _finish(self) -> None:
        self._allow(settings.CALL_SECONDS)  # This waits until a slow client has read what came before.
        await self.outlet.send_event(DONE, is_last=True)

    def _allow(self, seconds: float) -> None:
        self.deadline.reschedule(asyncio.get_running_loop().time() + seconds)

    def _parse(self, data: str | bytes) -> dict[str, Any]:
        parsed = transport.parse_json(data, self.target)
        if not isinstance(parsed, dict):
            raise CallError(Fault.UNREADABLE)
        return parsed


async def _events_of(response: httpx2.Response) -> AsyncGenerator[str]:
    response.headers["content-type"] = "text/event-stream"  # Home-made servers often say text/plain.
    async for event in httpx2.EventSource(response, MAX_EVENT_BYTES):
        if event.data.strip():
            yield event.data


def _as_chunk(whole: dict[str, Any]) -> dict[str, Any]:
    try:
        for choice in whole["choices"]:
            choice["delta"] = choice.pop("message")
            for index, call in enumerate(choice["delta"].get("tool_calls") or ()):
                call["index"] = index
    except (AttributeError, KeyError, TypeError):
        raise CallError(Fault.UNREADABLE) from None
    return whole | {"object": "chat.completion.chunk"}
