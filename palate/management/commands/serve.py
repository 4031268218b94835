import ipaddress
import signal
import sys
from argparse import ArgumentParser
from contextlib import nullcontext
from typing import Any

from django.conf import settings
from django.utils.module_loading import import_string
from waitress.server import create_server

from accounts import links
from gateway.address import DEFAULT_PORT
from jobs.connections import release_connection
from palate.management.base import DatabaseCommand, add_address_arguments, greeting
from palate.management.listening import address_of, listen
from palate.operations.forking import fork_workers
from palate.operations.processes import ONE_WORKER, WORKER_QUEUES, running_gateway, running_workers
from palate.operations.working import use_one_blas_thread


class Command(DatabaseCommand):
    help = "Start the web server and its workers."

    def add_arguments(self, parser: ArgumentParser) -> None:
        add_address_arguments(parser)
        parser.add_argument("--one-worker", action="store_true", help="run all jobs in one process, to save memory")
        parser.add_argument("--gateway", action="store_true", help="also start the gateway for chat tools")
        parser.add_argument("--gateway-port", type=int, metavar="PORT", help=f"its port (default: {DEFAULT_PORT})")

    def handle(self, *args: Any, host: str, port: int, one_worker: bool, **options: Any) -> None:
        listener = listen(host, port)
        gateway_port = _free_gateway_port(host, options)
        links.remember_address(address_of(listener))
        if not settings.PUBLIC_URL and not ipaddress.ip_address(listener.getsockname()[0]).is_loopback:
            settings.ALLOWED_HOSTS = ["*"]  # Colleagues may know this machine by any name.
        use_one_blas_thread()
        queue_sets = ONE_WORKER if one_worker else WORKER_QUEUES
        forks = fork_workers(queue_sets, listener)  # Before the server starts its threads.
        server = create_server(
            import_string(settings.WSGI_APPLICATION),
            sockets=[listener],
            threads=8,
            connection_limit=1000,
            asyncore_use_poll=True,
            max_request_body_size=settings.MAX_REQUEST_BYTES,
            clear_untrusted_proxy_headers=False,
        )
        print(greeting(), flush=True)
        release_connection()
        signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
        gateway = running_gateway(host, gateway_port) if gateway_port else nullcontext()
        with running_workers(queue_sets, forks=forks), gateway:
            server.run()


def _free_gateway_port(host: str, options: dict[str, Any]) -> int | None:
    """None if no gateway is wanted. A busy port is refused here, or the gateway would be started again for ever."""
    port = options["gateway_port"]
    if port is None and not options["gateway"]:
        return None
    with listen(host, DEFAULT_PORT if port is None else port, port_option="--gateway-port") as probe:
        return probe.getsockname()[1]
