"""PostgreSQL, PgBouncer and Redis on loopback, for tests and benchmarks."""

import os
import secrets
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import textwrap
import time
import uuid
from contextlib import ExitStack, suppress
from pathlib import Path
from urllib.parse import urlsplit

import psycopg

# Below the ports that the system hands out, which any new connection could take before a server has started.
PORTS = range(12_000, 32_000)
_claims = []


def free_port():
    """A server may start on it much later, so its UDP twin stays bound, which keeps every other caller off it."""
    for _ in range(100):
        port = secrets.choice(PORTS)  # Processes that seed `random` alike would choose alike.
        with suppress(OSError), socket.create_server(("127.0.0.1", port)), ExitStack() as on_failure:
            claim = on_failure.enter_context(socket.socket(type=socket.SOCK_DGRAM))
            claim.bind(("127.0.0.1", port))
            _claims.append(on_failure.pop_all())
            return port
    raise OSError("found no free port on loopback")


def wait_until(condition, *, seconds=60, what="the condition"):
    """Return the first true result of `condition`. A refused connection counts as "not yet"."""
    deadline = time.monotonic() + seconds
    while time.monotonic() < deadline:
        try:
            if result := condition():
                return result
        except (OSError, psycopg.OperationalError):
            pass
        time.sleep(0.1)
    raise TimeoutError(f"waited {seconds} s for {what}")


def create_database(server_url):
    """A new, empty database on that server; returns its URL."""
    name = f"palate_{uuid.uuid4().hex[:12]}"
    with psycopg.connect(server_url, autocommit=True) as connection:
        connection.execute(f"CREATE DATABASE {name}")
    return f"{server_url.rpartition('/')[0]}/{name}"


class Service:
    stop_signal = signal.SIGTERM

    def __init__(self):
        self.port = free_port()
        self.folder = Path(tempfile.mkdtemp(prefix="palate-service-"))

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *exception):
        self.stop()
        shutil.rmtree(self.folder, ignore_errors=True)

    def stop(self):
        self.process.send_signal(self.stop_signal)
        self.process.wait(30)


class Postgres(Service):
    stop_signal = signal.SIGINT  # Its "fast" shutdown.

    def __init__(self, *, durable=True):
        super().__init__()
        self.url = f"postgres://palate@127.0.0.1:{self.port}/postgres"
        self.options = [] if durable else ["-c", "fsync=off"]
        # Debian keeps the server's programs off PATH.
        found = sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb")) or [shutil.which("initdb")]
        if not found[-1]:
            sys.exit("PostgreSQL's initdb is not on PATH")
        self.bin = Path(found[-1]).parent
        self.run_as = {"cwd": self.folder, "stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        if os.geteuid() == 0:  # PostgreSQL refuses to run as root.
            shutil.chown(self.folder, "nobody")
            self.run_as["user"] = "nobody"
        initdb = [self.bin / "initdb", "-D", "data", "-U", "palate", "-E", "UTF8", "--locale=C", "--no-sync"]
        subprocess.run(initdb, check=True, **self.run_as)

    def start(self):
        command = [self.bin / "postgres", "-D", "data", "-h", "127.0.0.1", "-p", str(self.port), "-k", ""]
        self.process = subprocess.Popen([*command, *self.options], **self.run_as)
        wait_until(lambda: psycopg.connect(self.url).close() is None, what="PostgreSQL")


class Redis(Service):
    """Keeps nothing on disk, so that it is empty after a restart."""

    @property
    def url(self):
        return f"redis://127.0.0.1:{self.port}/0"

    def start(self):
        command = ["redis-server", "--bind", "127.0.0.1", "--port", str(self.port), "--save", ""]
        self.process = subprocess.Popen(command, cwd=self.folder, stdout=subprocess.DEVNULL)
        wait_until(lambda: socket.create_connection(("127.0.0.1", self.port)).close() is None, what="Redis")


class PgBouncer(Service):
    """Pools one database by transaction. It takes its sessions in turn, so that nobody keeps one by luck."""

    def __init__(self, program, database_url):
        super().__init__()
        self.program = program
        server = urlsplit(database_url)
        self.url = f"postgres://palate@127.0.0.1:{self.port}/palate"
        settings = f"""
            [databases]
            palate = host=127.0.0.1 port={server.port} dbname={server.path[1:]} user=palate
            [pgbouncer]
            listen_addr = 127.0.0.1
            listen_port = {self.port}
            unix_socket_dir =
            auth_type = any
            pool_mode = transaction
            server_round_robin = 1
        """
        (self.folder / "pgbouncer.ini").write_text(textwrap.dedent(settings))
        self.run_as = {}
        if os.geteuid() == 0:  # It refuses to run as root.
            shutil.chown(self.folder, "nobody")
            self.run_as["user"] = "nobody"

    def start(self):
        self.process = subprocess.Popen([self.program, "--quiet", "pgbouncer.ini"], cwd=self.folder, **self.run_as)
        wait_until(lambda: psycopg.connect(self.url).close() is None, what="PgBouncer")

    def stop(self):
        self.process.kill()  # From version 1.23 on, a gentler signal waits for every client to leave.
        self.process.wait(30)
