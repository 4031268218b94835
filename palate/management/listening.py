"""The socket on which a server listens, and the address that it gives people."""

import ipaddress
import os
import socket

from django.core.management.base import CommandError


def listen(host: str, port: int, *, port_option: str = "--port") -> socket.socket:
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        return socket.create_server((host, port), family=family)
    except (OSError, OverflowError) as error:
        code = getattr(error, "errno", None) or 0  # Negative if the name was not found.
        reason = os.strerror(code) if code > 0 else "No such address"
        remedy = f"Try another --host or {port_option}."
        raise CommandError(f"Cannot listen on {host}, port {port}. {reason}. {remedy}") from None


def address_of(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    if ipaddress.ip_address(host).is_unspecified:
        host = socket.gethostname()
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"
