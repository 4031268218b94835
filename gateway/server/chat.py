"""POST /v1/chat/completions. A plain ASGI callable, because it must notice a hang-up before any response exists."""

import asyncio
import logging
from collections.abc import Coroutine
from functools import partial
from typing import Any

from starlette.requests import Request
from starlette.types import Receive, Scope, Send

from gateway.kept.keeping import keep_request
from gateway.server import database
from gateway.server.admission import admit
from gateway.server.bodies import read_body
from gateway.server.callers import identify
from gateway.server.directory import Directory
from gateway.server.errors import GatewayError
from gateway.server.ledger import Ledger
from gateway.server.relaying import Relay
from gateway.server.replies import Outlet
from gateway.server.upstream import Upstream

logger = logging.getLogger(__name__)


class ChatCompletions:
    def __init__(self, directory: Directory, upstream: Upstream, ledger: Ledger) -> None:
        self.directory = directory
        self.upstream = upstream
        self.ledger = ledger

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        request = Request(scope, receive)
        outlet = Outlet(send)
        try:
            await self._answer(request, outlet)
            return
        except GatewayError as raised:
            error = raised
        except asyncio.CancelledError:  # Only a server that stops does this.
            error = GatewayError(503, "gateway_stopping", "The gateway is stopping. Send the request again.")
        if outlet.has_begun:
            await outlet.break_off(error)
        else:
            await error.to_response()(scope, receive, send)

    async def _answer(self, request: Request, outlet: Outlet) -> None:
        caller = await database.read(partial(identify, request.headers))
        self.ledger.note_token(caller.token)
        body = await read_body(request)
        ticket = await admit(caller, body["model"], self.directory, self.ledger)
        relay = Relay(ticket, body, outlet, upstream=self.upstream, ledger=self.ledger)
        await _until_hang_up(relay.run(), request, outlet)
        if ticket.keeps_request and outlet.has_begun:
            await _keep(relay, request)


async def _until_hang_up(work: Coroutine[Any, Any, None], request: Request, outlet: Outlet) -> None:
    """A client that hangs up cancels the work, and so ends the provider's call."""

    async def watch() -> None:
        while (await request.receive())["type"] != "http.disconnect":
            pass
        if not outlet.has_ended:  # The server reports a finished response in the same way.
            working.cancel()

    # In this order, a client that has left already is noticed before any model is asked, or charged for.
    watching = asyncio.create_task(watch())
    working = asyncio.create_task(work)
    try:
        await asyncio.wait([working])
    finally:
        watching.cancel()
        working.cancel()
    if not working.cancelled():
        working.result()


async def _keep(relay: Relay, request: Request) -> None:
    headers = {name: value for name, value in request.headers.items() if name != "authorization"}
    keep = partial(
        keep_request,
        person_id=relay.ticket.person_id,
        study_id=relay.ticket.standing.study_id,
        model_id=relay.model.pk,
        body=relay.body,
        headers=headers,
    )
    try:
        await database.write(keep)
    except Exception:  # The answer has been sent, and must not be followed by an error.
        logger.exception("A request could not be kept.")
