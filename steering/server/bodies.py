"""What clients send, and the refusals that they get, in OpenAI's shapes."""

from typing import Any, Literal, Self, TypeVar

from pydantic import BaseModel, Field, ValidationError, model_validator
from starlette.requests import Request
from starlette.responses import JSONResponse

from steering.chats import Messages

MAX_BYTES = 2**20
# Ignoring one of these would give an answer that is not what was asked for.
UNSUPPORTED = ("tools", "stop", "logit_bias", "logprobs", "frequency_penalty", "presence_penalty")


class Refused(Exception):
    def __init__(self, status: int, code: str, message: str) -> None:
        super().__init__(message)
        self.status = status
        self.code = code

    def to_json(self) -> dict[str, Any]:
        kind = "server_error" if self.status >= 500 else "invalid_request_error"
        return {"error": {"message": str(self), "type": kind, "param": None, "code": self.code}}

    def to_response(self) -> JSONResponse:
        return JSONResponse(self.to_json(), self.status)


class Part(BaseModel):
    type: str
    text: str = ""


class Message(BaseModel):
    role: Literal["system", "developer", "user", "assistant"]
    content: list[Part] | str

    @model_validator(mode="after")
    def _only_text(self) -> Self:
        if isinstance(self.content, list) and any(part.type != "text" for part in self.content):
            raise ValueError("this server reads only text")
        return self

    def plain(self) -> dict[str, str]:
        role = "system" if self.role == "developer" else self.role
        if isinstance(self.content, str):
            return {"role": role, "content": self.content}
        return {"role": role, "content": "\n\n".join(part.text for part in self.content)}


class Body(BaseModel):
    model: str = Field(max_length=200)
    messages: list[Message] = Field(min_length=1, fail_fast=True)

    @property
    def conversation(self) -> Messages:
        return [message.plain() for message in self.messages]


class Scoring(Body):
    @model_validator(mode="after")
    def _ends_with_the_answer(self) -> Self:
        if len(self.messages) < 2 or self.messages[-1].role != "assistant":
            raise ValueError("`messages` must be a conversation that ends with the answer to score")
        return self


class StreamOptions(BaseModel):
    include_usage: bool | None = None


class Format(BaseModel):
    type: Literal["text"]


class Chat(Body, extra="allow"):
    stream: bool | None = None
    stream_options: StreamOptions | None = None
    max_tokens: int | None = Field(None, ge=1)
    max_completion_tokens: int | None = Field(None, ge=1)
    temperature: float | None = Field(None, ge=0, le=2)
    top_p: float | None = Field(None, ge=0, le=1)
    seed: int | None = None
    n: Literal[1] | None = None
    response_format: Format | None = None

    @model_validator(mode="after")
    def _can_be_answered(self) -> Self:
        for name in UNSUPPORTED:
            if getattr(self, name, None):
                raise ValueError(f"this server does not support `{name}`")
        if self.messages[-1].role != "user":
            raise ValueError("the last message must be the user's")
        return self


Read = TypeVar("Read", bound=Body)


async def read_body(request: Request, kind: type[Read]) -> Read:
    data = bytearray()
    async for piece in request.stream():
        data += piece
        if len(data) > MAX_BYTES:
            raise Refused(413, "request_too_large", f"A request may hold {MAX_BYTES // 2**20} MB.")
    try:
        return kind.model_validate_json(data)
    except ValidationError as error:
        first = error.errors()[0]
        place = ".".join(map(str, first["loc"][:3])) or "The request"
        reason = first["msg"].removeprefix("Value error, ")
        raise Refused(400, "invalid_value", f"{place}: {reason}.") from None
