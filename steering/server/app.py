"""The routes of `palate steer serve`."""

import socket

import uvicorn
from starlette.applications import Starlette
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from steering.names import read_name
from steering.preferences import spell
from steering.problems import SteeringError, TooLong
from steering.server.batching import Batcher
from steering.server.bodies import Chat, Refused, Scoring, read_body
from steering.server.chat import Reply
from steering.server.served import Served

GRACE_SECONDS = 5


class _Routes:
    def __init__(self, served: Served) -> None:
        self.served = served
        self.batcher = Batcher()

    async def models(self, request: Request) -> Response:
        names = self.served.chat_names or list(self.served.rewards)  # A chat tool would offer whatever is listed.
        models = [{"id": name, "object": "model", "created": 0, "owned_by": "palate"} for name in names]
        return JSONResponse({"object": "list", "data": models})

    async def about(self, request: Request) -> Response:
        writers = self.served.writers
        strengths = writers.strengths if writers else {}
        about = {
            "models": self.served.chat_names,
            "rewards": list(self.served.rewards),
            "strengths": {spell(profile): strength for profile, strength in strengths.items()},
            "trained_on": writers.recipe.prompts if writers else [],
            "under_way": self.batcher.under_way,
        }
        return JSONResponse(about)

    async def chat(self, request: Request) -> Response:
        chat = await read_body(request, Chat)
        writers = self.served.writers
        name = read_name(chat.model)
        if not (writers and name and name in writers.names):
            raise _unknown(chat.model, self.served.chat_names)
        return await Reply(writers, name, chat).respond(request, self.batcher)

    async def classify(self, request: Request) -> Response:
        """As vLLM's route of this name does with `use_activation` off."""
        scoring = await read_body(request, Scoring)
        if scoring.model not in self.served.rewards:
            raise _unknown(scoring.model, list(self.served.rewards))
        *asked, answer = scoring.conversation
        score = await self.batcher.run(self.served.score, scoring.model, asked, answer["content"])
        result = {"index": 0, "label": "reward", "probs": [score], "num_classes": 1}
        return JSONResponse({"object": "list", "model": scoring.model, "data": [result]})


def _unknown(name: str, known: list[str]) -> Refused:
    served = ", ".join(known) or "none"
    return Refused(404, "model_not_found", f"The model `{name}` does not exist on this route. It serves: {served}.")


async def _refuse(request: Request, error: Exception) -> Response:
    if isinstance(error, Refused):
        return error.to_response()
    code = "context_length_exceeded" if isinstance(error, TooLong) else "invalid_value"
    return Refused(400, code, str(error)).to_response()


def create_app(served: Served) -> Starlette:
    routes = _Routes(served)
    paths = [
        Route("/v1/models", routes.models),
        Route("/v1/steering", routes.about),
        Route("/v1/chat/completions", routes.chat, methods=["POST"]),
        Route("/classify", routes.classify, methods=["POST"]),
    ]
    handlers = dict.fromkeys([Refused, SteeringError, ClientDisconnect], _refuse)
    return Starlette(routes=paths, exception_handlers=handlers)


def serve(served: Served, listener: socket.socket) -> None:
    config = uvicorn.Config(
        create_app(served),
        ws="none",
        log_level="error",
        server_header=False,
        timeout_keep_alive=75,  # Longer than clients keep theirs, so that they close first.
        timeout_graceful_shutdown=GRACE_SECONDS,
    )
    uvicorn.Server(config).run([listener])
