"""The gateway under uvicorn."""

import os
import sys
from contextlib import suppress

import uvicorn

from gateway.server.app import create_app

NICENESS = 5
WANTED_FILES = 10_000  # A stream takes two, and macOS starts a program with 256.


def create_server(*, grace_seconds: int) -> uvicorn.Server:
    """When it is told to stop, answers under way get `grace_seconds` to finish."""
    _allow_more_files()
    config = uvicorn.Config(
        create_app(),
        ws="none",
        lifespan="on",
        log_config=None,
        log_level="error",  # Below this it quotes what clients send.
        access_log=False,
        server_header=False,
        timeout_keep_alive=75,  # Longer than clients and proxies keep theirs, so that they close first.
        timeout_graceful_shutdown=grace_seconds,
    )
    return uvicorn.Server(config)


def give_way_to_voters() -> None:
    """On a busy machine, tokens can arrive a few at a time, but a voter's next pair cannot."""
    if hasattr(os, "nice"):
        os.nice(NICENESS)


def _allow_more_files() -> None:
    if sys.platform != "win32":
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        most = WANTED_FILES if hard == resource.RLIM_INFINITY else min(WANTED_FILES, hard)
        with suppress(ValueError, OSError):
            resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, most), hard))
