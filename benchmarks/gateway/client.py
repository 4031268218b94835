"""The one client that every route is measured with. A library's would take as much of the cores as a gateway does."""

import asyncio
import json
import secrets
import time
from dataclasses import dataclass

from benchmarks.gateway.provider import words_for

STUDY = "company"
TIMEOUT_S = 120
EARLIER_TURNS = [
    {"role": "user", "content": "Please shorten this paragraph of the quarterly report. " * 20},
    {"role": "assistant", "content": "Sales rose in every region, and costs stayed level. " * 20},
]


@dataclass(frozen=True)
class Route:
    """A way to the provider."""

    name: str
    port: int
    keys: list[str]  # One for each person, or one for all.


@dataclass
class Stream:
    tokens: int
    sent: float
    first_token: float | None = None
    ended: float = 0
    error: str = ""


class Connection:
    """Kept open between requests, as chat tools keep theirs."""

    def __init__(self, route: Route) -> None:
        self.route = route
        self.writer: asyncio.StreamWriter | None = None

    def close(self) -> None:
        if self.writer:
            self.writer.close()
        self.writer = None

    async def ask(self, person: int, tokens: int) -> Stream:
        question = secrets.token_hex(3)
        stream = Stream(tokens, sent=time.monotonic())
        try:
            async with asyncio.timeout(TIMEOUT_S):
                await self._send(person, question, tokens)
                text = await self._receive(stream)
            if text != "".join(words_for(question, tokens)):
                raise ValueError("the text is not the provider's")
        except (OSError, EOFError, ValueError, KeyError) as error:
            stream.error = repr(error)
            self.close()
        stream.ended = time.monotonic()
        return stream

    async def _send(self, person: int, question: str, tokens: int) -> None:
        if not self.writer:
            self.reader, self.writer = await asyncio.open_connection("127.0.0.1", self.route.port)
        messages = [*EARLIER_TURNS, {"role": "user", "content": question}]
        body = json.dumps({"model": STUDY, "messages": messages, "max_tokens": tokens, "stream": True})
        head = [
            "POST /v1/chat/completions HTTP/1.1",
            f"Host: 127.0.0.1:{self.route.port}",
            f"Authorization: Bearer {self.route.keys[person % len(self.route.keys)]}",
            "Content-Type: application/json",
            f"Content-Length: {len(body)}",
        ]
        self.writer.write("\r\n".join([*head, "", body]).encode())

    async def _receive(self, stream: Stream) -> str:
        head = await self.reader.readuntil(b"\r\n\r\n")
        if not head.startswith(b"HTTP/1.1 200"):
            raise ValueError(head.splitlines()[0].decode())
        received = bytearray()
        while chunk := await self._read_chunk():
            received += chunk
            if stream.first_token is None and _text_in(received):
                stream.first_token = time.monotonic()
        if not received.endswith(b"data: [DONE]\n\n"):
            raise ValueError("the stream has no end")
        return _text_in(received)

    async def _read_chunk(self) -> bytes:
        size = int(await self.reader.readline(), 16)
        return (await self.reader.readexactly(size + 2))[:-2]


def _text_in(received: bytearray) -> str:
    whole_events = received.split(b"\n\n")[:-1]
    events = [json.loads(each.removeprefix(b"data:")) for each in whole_events if each.startswith(b"data: {")]
    return "".join(choice["delta"].get("content") or "" for event in events for choice in event["choices"])
