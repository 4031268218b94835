import ipaddress
import os
import signal
import socket
import sys
from argparse import ArgumentParser
from typing import Any

from django.conf import settings
from django.core.management.base import CommandError
from django.utils.module_loading import import_string
from waitress.server import create_server

from accounts import links
from jobs.connections import release_connection
from palate.management.base import DatabaseCommand, add_address_arguments, greeting
from palate.operations.processes import ONE_WORKER, WORKER_QUEUES, running_workers


class Command(DatabaseCommand):
    help = "Start the web server and its workers."

    def add_arguments(self, parser: ArgumentParser) -> None:
        add_address_arguments(parser)
        parser.add_argument("--one-worker", action="store_true", help="run all jobs in one process, to save memory")

    def handle(self, *args: Any, host: str, port: int, one_worker: bool, **options: Any) -> None:
        listener = _listen(host, port)
        links.remember_address(_address(listener))
        if not settings.PUBLIC_URL and not ipaddress.ip_address(listener.getsockname()[0]).is_loopback:
            settings.ALLOWED_HOSTS = ["*"]  # Colleagues may know this machine by any name.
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
        with running_workers(ONE_WORKER if one_worker else WORKER_QUEUES):
            server.run()


def _listen(host: str, port: int) -> socket.socket:
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        return socket.create_server((host, port), family=family)
    except (OSError, OverflowError) as error:
        code = getattr(error, "errno", None) or 0  # Negative if the name was not found.
        reason = os.strerror(code) if code > 0 else "No such address"
        raise CommandError(f"Cannot listen on {host}, port {port}. {reason}. Try another --host or --port.") from None


def _address(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    if ipaddress.ip_address(host).is_unspecified:
        host = socket.gethostname()
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"
