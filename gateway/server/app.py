"""The gateway's routes, and one shape for every error."""

import asyncio
import logging
from collections.abc import AsyncIterator
from contextlib import aclosing, asynccontextmanager, suppress
from functools import partial
from typing import Any

from django.db import Error as DatabaseError
from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.middleware import Middleware
from starlette.middleware.cors import CORSMiddleware
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from accounts.models import ApiToken
from gateway.routing import studies_offered
from gateway.server import database
from gateway.server.callers import identify
from gateway.server.chat import ChatCompletions
from gateway.server.directory import Directory
from gateway.server.errors import GatewayError
from gateway.server.ledger import Ledger
from gateway.server.relaying import FAILED_HEADER, MODEL_HEADER
from gateway.server.tickets import no_such_model
from gateway.server.upstream import Upstream
from studies.models import Study

logger = logging.getLogger(__name__)

# Chat tools that run in a browser call from any origin. No cookie counts here, so a page gains nothing without a token.
_CORS = Middleware(
    CORSMiddleware,
    allow_origins=["*"],
    allow_methods=["GET", "POST"],
    allow_headers=["*"],
    expose_headers=[MODEL_HEADER, FAILED_HEADER, "Retry-After", "X-Should-Retry"],
)


def create_app() -> Starlette:
    directory = Directory()
    upstream = Upstream()
    ledger = Ledger()

    @asynccontextmanager
    async def lifespan(app: Starlette) -> AsyncIterator[None]:
        async with aclosing(upstream), ledger.kept_up(), directory.kept_fresh():
            with suppress(asyncio.CancelledError):  # A second Ctrl-C, which uvicorn would report as a fault.
                yield

    routes = [
        Route("/v1/chat/completions", ChatCompletions(directory, upstream, ledger), methods=["POST"]),
        Route("/v1/models", list_models),
        Route("/v1/models/{slug}", show_model),
        Route("/healthz", healthz),
    ]
    handlers = dict.fromkeys([GatewayError, HTTPException, DatabaseError, ClientDisconnect, Exception], _refuse)
    app = Starlette(routes=routes, middleware=[_CORS], exception_handlers=handlers, lifespan=lifespan)
    app.router.redirect_slashes = False  # Behind a proxy, the redirect would name the wrong scheme.
    app.state.ledger = ledger
    return app


async def list_models(request: Request) -> Response:
    studies = await _offered(request)
    return JSONResponse({"object": "list", "data": [_as_model(study) for study in studies]})


async def show_model(request: Request) -> Response:
    slug = request.path_params["slug"]
    studies = await _offered(request)
    for study in studies:
        if study.slug == slug:
            return JSONResponse(_as_model(study))
    raise no_such_model(slug, studies)


async def healthz(request: Request) -> Response:
    await database.read(ApiToken.objects.exists)
    return JSONResponse({"status": "ok"})


async def _offered(request: Request) -> list[Study]:
    caller = await database.read(partial(identify, request.headers, to_list_models=True))
    request.app.state.ledger.note_token(caller.token)
    return await database.read(partial(studies_offered, caller.person))


def _as_model(study: Study) -> dict[str, Any]:
    created = int(study.created_at.timestamp())
    return {"id": study.slug, "object": "model", "created": created, "owned_by": "palate", "name": study.name}


async def _refuse(request: Request, error: Exception) -> Response:
    return _as_gateway_error(error).to_response()


def _as_gateway_error(error: Exception) -> GatewayError:
    if isinstance(error, GatewayError):
        return error
    if isinstance(error, HTTPException):
        message = "This gateway serves only GET /v1/models and POST /v1/chat/completions. Its base URL ends in /v1."
        return GatewayError(error.status_code, "unknown_route", message, headers=error.headers or {})
    if isinstance(error, ClientDisconnect):
        return GatewayError(400, "request_cut_off", "The request was cut off.")
    if isinstance(error, DatabaseError):
        logger.error("The gateway cannot read the database (%s).", type(error).__name__)
        return GatewayError(503, "database_unavailable", "Palate cannot read its database. Try again shortly.")
    return GatewayError(500, "internal_error", "The gateway has met a fault of its own. Its log has the details.")
