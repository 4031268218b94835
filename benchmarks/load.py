"""Vote-to-next-pair under load, and the rate at which voting saturates. Run: python -m benchmarks.load [--embedded]"""

import argparse
import os
import socket
import subprocess
import sys
import time

import numpy as np

from benchmarks.crowd import Site, crowded_site, voting
from scenes.services import free_port, wait_until

EVERY_SECONDS = 5
EAGER_CLIENTS = 8
SATURATE_SECONDS = 10
BARE_TABLE = "from django.db import connection; connection.cursor().execute('CREATE TABLE bare (choice text)')"


def steady(site: Site, seconds: int) -> float:
    with voting(site.palate.port, site.sessions, every=EVERY_SECONDS) as tally:
        time.sleep(seconds)
    median, p95, p99 = 1000 * np.percentile(tally.latencies + tally.resumptions, [50, 95, 99])
    print(
        f"  {len(tally.latencies):,} votes, {len(tally.errors)} errors; median {median:.0f} ms, 95th percentile "
        f"{p95:.0f} ms, 99th {p99:.0f} ms (load average {os.getloadavg()[0]:.1f})",
        *set(tally.errors),
    )
    of_votes = 1000 * np.percentile(tally.latencies, 95)
    of_sittings = 1000 * np.percentile(tally.resumptions or [np.nan], 95)
    print(f"  95th percentile of votes alone {of_votes:.0f} ms, and of starting a sitting {of_sittings:.0f} ms")
    return p95


def rate(port: int, site: Site) -> float:
    with voting(port, site.sessions[:EAGER_CLIENTS], every=0) as tally:
        time.sleep(SATURATE_SECONDS)
    assert not tally.errors, tally.errors[0]
    return len(tally.latencies) / SATURATE_SECONDS


def bare_rate(site: Site) -> float:
    """On the same database, and the same server with the same numbers of processes and threads."""
    site.palate.run("shell", "--no-imports", "--command", BARE_TABLE)
    site.palate.stop()
    address = ("127.0.0.1", free_port())
    listen = "{}:{}".format(*address)
    server = (
        ["gunicorn", "--bind", listen, "--workers", str((os.cpu_count() or 1) + 1), "--threads", "4"]
        if site.postgres
        else ["waitress", "--listen", listen, "--threads", "8"]
    )
    command = [sys.executable, "-m", *server, "benchmarks.bare_site:application"]
    with subprocess.Popen(command, env=site.palate.env, stderr=subprocess.DEVNULL) as process:
        try:
            wait_until(lambda: socket.create_connection(address).close() is None)
            return rate(address[1], site)
        finally:
            process.terminate()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--embedded", action="store_true", help="30 people on `palate serve`, not 200 on production")
    parser.add_argument("--stored", type=int, nargs="+", default=[100_000, 1_000_000], help="votes already stored")
    parser.add_argument("--seconds", type=int, default=120)
    options = parser.parse_args()
    people, figures = 30 if options.embedded else 200, []
    for stored in options.stored:
        print(f"{people} people, each voting every {EVERY_SECONDS} s, with {stored:,} votes stored", flush=True)
        with crowded_site(production=not options.embedded, people=people, votes=stored) as site:
            figures.append(steady(site, options.seconds))
            if len(figures) > 1:
                print(f"  95th percentile: {figures[-1] / figures[0]:.2f} times that at {options.stored[0]:,}")
                continue
            ours, bare = rate(site.palate.port, site), bare_rate(site)
            print(f"  Saturates at {ours:.0f} votes a second; a bare insert at {bare:.0f}. Ratio {ours / bare:.2f}")


if __name__ == "__main__":
    main()
