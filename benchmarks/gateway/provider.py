"""A provider that costs next to nothing, so that it leaves the cores to what is measured.

python -m benchmarks.gateway.provider PORT PACE
"""

import asyncio
import json
import re
import sys
import time
from contextlib import suppress
from functools import partial
from typing import Any

HEAD = b"HTTP/1.1 200 OK\r\nContent-Type: text/event-stream\r\nTransfer-Encoding: chunked\r\n\r\n"
ENVELOPE = {"id": "chatcmpl-benchmark", "object": "chat.completion.chunk", "created": 1_800_000_000, "model": "paced"}
PROMPT_TOKENS = 500


def words_for(question: str, tokens: int) -> list[str]:
    """Each names its question and its place, so that one lost, repeated or sent to somebody else shows."""
    return [f" {question}.{place}" for place in range(tokens)]


def http_chunk(data: str) -> bytes:
    line = f"data: {data}\n\n".encode()
    return b"%x\r\n%b\r\n" % (len(line), line)


def event(**fields: Any) -> bytes:
    return http_chunk(json.dumps(ENVELOPE | fields))


def choice(delta: dict[str, str], finish_reason: str | None = None) -> bytes:
    return event(choices=[{"index": 0, "delta": delta, "finish_reason": finish_reason}])


async def answer(request: dict[str, Any], writer: asyncio.StreamWriter, pace: float) -> None:
    """The first token at once, and then `pace` a second, each in an event of its own."""
    tokens = request.get("max_tokens") or request["max_completion_tokens"]
    first, *others = words_for(request["messages"][-1]["content"], tokens)
    began = time.monotonic()
    writer.write(HEAD + choice({"role": "assistant", "content": first}))
    for place, word in enumerate(others, 1):
        await asyncio.sleep(began + place / pace - time.monotonic())
        writer.write(choice({"content": word}))
        await writer.drain()
    ending = choice({}, "stop")
    if request.get("stream_options", {}).get("include_usage"):
        usage = {"prompt_tokens": PROMPT_TOKENS, "completion_tokens": tokens, "total_tokens": PROMPT_TOKENS + tokens}
        ending += event(choices=[], usage=usage)
    writer.write(ending + http_chunk("[DONE]") + b"0\r\n\r\n")


async def serve_connection(pace: float, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
    with suppress(asyncio.IncompleteReadError, ConnectionError):
        while length := re.search(rb"(?i)content-length: *(\d+)", await reader.readuntil(b"\r\n\r\n")):
            body = await reader.readexactly(int(length[1]))
            await answer(json.loads(body), writer, pace)
    writer.close()


async def serve(port: int, pace: float) -> None:
    server = await asyncio.start_server(partial(serve_connection, pace), "127.0.0.1", port, backlog=1024)
    await server.serve_forever()


if __name__ == "__main__":
    asyncio.run(serve(int(sys.argv[1]), float(sys.argv[2])))
