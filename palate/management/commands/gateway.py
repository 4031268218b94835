import argparse
import gc
import socket
from typing import Any

from django.conf import settings

from gateway.address import DEFAULT_PORT, base_url, remember_address
from gateway.server.running import create_server, give_way_to_voters
from jobs.connections import release_connection
from jobs.lifeline import when_stdin_closes
from palate.management.base import DatabaseCommand, add_address_arguments
from palate.management.listening import address_of, listen

GRACE_SECONDS = 25  # docker-compose.yml waits a little longer.
GRACE_SECONDS_AS_CHILD = 1  # `palate serve` stops at once, and may soon want the port again.


class Command(DatabaseCommand):
    help = "Serve the address through which chat tools reach each person's model in the adopted plan."

    def add_arguments(self, parser: argparse.ArgumentParser) -> None:
        add_address_arguments(parser, port=DEFAULT_PORT)
        parser.add_argument("--exit-with-stdin", action="store_true", help=argparse.SUPPRESS)

    def handle(self, *args: Any, host: str, port: int, exit_with_stdin: bool, **options: Any) -> None:
        listener = listen(host, port)
        # asyncio sets this only on sockets of its own making. Without it, a first token waits 40 ms for an ACK.
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        server = create_server(grace_seconds=GRACE_SECONDS_AS_CHILD if exit_with_stdin else GRACE_SECONDS)
        if exit_with_stdin:
            when_stdin_closes(lambda: setattr(server, "should_exit", True))
        print(_announce(address_of(listener)), flush=True)
        release_connection()
        give_way_to_voters()
        gc.freeze()  # Or a full collection would walk all the loaded code while streams wait.
        server.run([listener])


def _announce(address: str) -> str:
    """Behind a proxy or in a container, the gateway's own address is not the one that people reach."""
    if settings.GATEWAY_URL or not (settings.PRODUCTION or settings.BEHIND_HTTPS):
        remember_address(address)
        return f"The gateway is running at {base_url()}"
    return f"The gateway listens at {address}/v1. Set PALATE_GATEWAY_URL, so that My result can show its address."
