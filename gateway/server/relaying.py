"""One request's way through the plan's models: the first that begins to answer is the one."""

import asyncio
import logging
from urllib.parse import quote

from django.conf import settings

from gateway.server.bodies import Body, body_for
from gateway.server.errors import REQUEST_FAULTS, Failure, GatewayError, error_for
from gateway.server.ledger import Ledger
from gateway.server.meters import Meter, count_chars
from gateway.server.replies import DONE, Outlet, Passage
from gateway.server.tickets import Ticket
from gateway.server.upstream import Upstream
from providers.calls import CallError, Fault, Target
from studies.live.calling import target_of
from studies.live.keys import KeyUnavailable
from studies.models import Contestant

logger = logging.getLogger(__name__)

MODEL_HEADER = "X-Palate-Model"
FAILED_HEADER = "X-Palate-Failed"
MOST_MODELS_TRIED = 5


class Relay:
    def __init__(self, ticket: Ticket, body: Body, outlet: Outlet, *, upstream: Upstream, ledger: Ledger) -> None:
        self.ticket = ticket
        self.body = body
        self.outlet = outlet
        self.upstream = upstream
        self.ledger = ledger
        self.models = ticket.models[:MOST_MODELS_TRIED]
        self.model = self.models[0]  # The one being asked, and in the end the one that answered.
        self.failures: list[Failure] = []

    async def run(self) -> None:
        """Raises GatewayError if no model answers, or if one breaks off."""
        for model in self.models:
            self.model = model
            try:
                await self._ask()
                return
            except CallError as error:
                logger.warning("The model %r failed a gateway request: %s.", self.model.name, error.fault.value)
                failure = Failure(self.model.name, error)
            if self.outlet.has_begun:
                raise GatewayError(502, "answer_broken_off", f"The answer is incomplete. {failure}")
            self.failures.append(failure)
            if self._is_last_word(failure):
                break
        refusal = error_for(self.failures)
        refusal.headers |= self._failed_header()
        raise refusal

    def _is_last_word(self, failure: Failure) -> bool:
        """A stand-in may lack what the person's own model and the next one have, such as sight or a long context."""
        if self.model is self.models[0]:
            return failure.error.fault in REQUEST_FAULTS
        return failure.error.fault is Fault.CONTENT_FILTER

    async def _ask(self) -> None:
        self.outlet.headers = {MODEL_HEADER: _for_header(self.model.name), **self._failed_header()}
        added_chars = len(self.model.system_prompt) + len(self.ticket.instructions)
        meter = Meter(self.ticket.person_id, self.model, count_chars(self.body) + added_chars)
        with self.ledger.metering(meter):
            try:
                await self._call(_target(self.model), meter)
            except CallError:
                meter.has_failed = not self.outlet.has_begun
                raise

    async def _call(self, target: Target, meter: Meter) -> None:
        outgoing = body_for(target, self.body, self.ticket.instructions)
        deadline = asyncio.timeout(self._patience())
        passage = Passage(self.body, target, meter, self.outlet, deadline)
        try:
            async with deadline, self.upstream.ask(target, outgoing) as response:
                await passage.pass_on(response)
        except (CallError, TimeoutError) as error:
            if self.outlet.has_ended:
                return
            if not (self.outlet.has_begun and passage.is_complete):
                raise error if isinstance(error, CallError) else CallError(Fault.TIMEOUT) from None
            await self.outlet.send_event(DONE, is_last=True)  # Only the token counts are missing.

    def _patience(self) -> int:
        """A reply that is not streamed is silent until it is finished."""
        has_stand_in = self.model is not self.models[-1]
        if has_stand_in and self.body.get("stream"):
            return min(settings.GATEWAY_PATIENCE_SECONDS, settings.CALL_SECONDS)
        return settings.CALL_SECONDS

    def _failed_header(self) -> dict[str, str]:
        failed = [f"{_for_header(each.model_name)}={each.error.fault.value}" for each in self.failures]
        return {FAILED_HEADER: ", ".join(failed)} if failed else {}


def _target(model: Contestant) -> Target:
    try:
        return target_of(model.live_model)
    except KeyUnavailable:
        raise CallError(Fault.WRONG_KEY) from None


def _for_header(name: str) -> str:
    return quote(name, safe=" /:()@+")
