"""Answering a chat request, whole or as a stream."""

import asyncio
import json
import time
from collections.abc import AsyncIterator
from typing import Any
from uuid import uuid4

from starlette.requests import Request
from starlette.responses import JSONResponse, Response, StreamingResponse

from steering.decoding import TEMPERATURE
from steering.names import ModelName
from steering.server.batching import CANCELLED, FAILED, Batcher
from steering.server.bodies import Chat, Refused
from steering.server.served import Writers

USUAL_MAX_TOKENS = 512
_FAILURE = Refused(500, "server_error", "The model failed while it wrote. The server's log has the cause.")


class Reply:
    def __init__(self, writers: Writers, name: ModelName, chat: Chat) -> None:
        self.writers = writers
        self.name = name
        self.chat = chat
        cap = chat.max_completion_tokens or chat.max_tokens or USUAL_MAX_TOKENS
        self.draft = writers.draft(name, chat.conversation, cap)
        self.draft.temperature = TEMPERATURE if chat.temperature is None else chat.temperature
        self.draft.top_p = 1 if chat.top_p is None else chat.top_p
        self.draft.seed = chat.seed
        self.heading = {"id": f"chatcmpl-{uuid4().hex}", "created": int(time.time()), "model": str(name)}

    async def respond(self, request: Request, batcher: Batcher) -> Response:
        pieces = self._pieces(batcher.add(self.writers, self.name, self.draft))
        # The next message of a request that has been read says that it is over: answered, or hung up on.
        self._watcher = asyncio.ensure_future(request.receive())
        self._watcher.add_done_callback(lambda _: batcher.cancel(self.draft))
        if self.chat.stream:
            headers = {"Cache-Control": "no-cache", "X-Accel-Buffering": "no"}
            return StreamingResponse(self._events(pieces), media_type="text/event-stream", headers=headers)
        text = "".join([piece async for piece in pieces])
        if self.draft.finish == FAILED:
            return _FAILURE.to_response()
        choice = {"index": 0, "message": {"role": "assistant", "content": text}, "finish_reason": self.draft.finish}
        return JSONResponse(self.heading | {"object": "chat.completion", "choices": [choice], "usage": self._usage()})

    async def _pieces(self, change: asyncio.Event) -> AsyncIterator[str]:
        sent = 0
        is_last = False
        while not is_last:
            await change.wait()
            change.clear()
            is_last = bool(self.draft.finish)  # Read before the tokens, which another thread adds to.
            text = self.writers.model.text_of(list(self.draft.tokens))
            text = text.rstrip("\N{REPLACEMENT CHARACTER}")  # A character can take several tokens.
            if len(text) > sent:
                yield text[sent:]
                sent = len(text)

    async def _events(self, pieces: AsyncIterator[str]) -> AsyncIterator[str]:
        yield self._chunk({"role": "assistant", "content": ""})
        async for piece in pieces:
            yield self._chunk({"content": piece})
        if self.draft.finish in (FAILED, CANCELLED):
            yield _event(_FAILURE.to_json())
            return
        yield self._chunk({}, self.draft.finish)
        if self.chat.stream_options and self.chat.stream_options.include_usage:
            yield _event(self.heading | {"object": "chat.completion.chunk", "choices": [], "usage": self._usage()})
        yield "data: [DONE]\n\n"

    def _chunk(self, delta: dict[str, str], finish: str | None = None) -> str:
        choice = {"index": 0, "delta": delta, "finish_reason": finish}
        return _event(self.heading | {"object": "chat.completion.chunk", "choices": [choice]})

    def _usage(self) -> dict[str, int]:
        read = len(self.draft.prompt)
        written = len(self.draft.tokens)
        return {"prompt_tokens": read, "completion_tokens": written, "total_tokens": read + written}


def _event(data: dict[str, Any]) -> str:
    return f"data: {json.dumps(data)}\n\n"
