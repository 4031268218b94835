"""Break each part of a production set-up while people vote, then race admins against them.

Run: python -m benchmarks.faults [--short]
"""

import argparse
import os
import signal
import subprocess
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from itertools import pairwise

import psycopg

from benchmarks.crowd import Site, Tally, crowded_site, voting
from benchmarks.races import run_races
from scenes.services import Service, wait_until

Restart = Callable[[], object]


def kill(site: Site, *names: str) -> Restart:
    """`kill -9` these processes of ours and their children."""
    palate = site.palate
    processes = {name: palate.processes[name] for name in names}
    for process in processes.values():
        children = subprocess.run(["pgrep", "-P", str(process.pid)], capture_output=True, text=True).stdout.split()
        for pid in (process.pid, *map(int, children)):
            with suppress(ProcessLookupError):  # A child may end with its parent.
                os.kill(pid, signal.SIGKILL)
        process.wait()
    return lambda: [palate.start(name, *process.args[len(palate.command) :]) for name, process in processes.items()]


def halt(service: Service) -> Restart:
    service.stop()
    return service.start


FAULTS: dict[str, Callable[[Site], Restart]] = {
    "kill -9 on the web server": lambda site: kill(site, "web"),
    "kill -9 on both workers": lambda site: kill(site, "worker", "second worker"),
    "Redis stopped and emptied": lambda site: halt(site.palate.redis),
    "PostgreSQL restarted": lambda site: halt(site.postgres),
}
VOTING_GOES_ON = {"kill -9 on both workers", "Redis stopped and emptied"}


def suffer(site: Site, tally: Tally, name: str, seconds: float) -> None:
    errors = len(tally.errors)
    restart = FAULTS[name](site)
    before = len(tally.acknowledged)
    time.sleep(seconds)
    during = len(tally.acknowledged) - before
    restart()
    restarted = time.monotonic()
    wait_until(lambda: len(tally.acknowledged) > before + during + len(site.sessions), seconds=120, what="voting")
    wanted = stored_votes(site)
    wait_until(lambda: ranked_votes(site) >= wanted, seconds=180, what="the rankings to catch up")
    errors = len(tally.errors) - errors
    print(
        f"{name}: {during} votes taken in its {seconds:.0f} s, {errors} requests failed and were tried again; everyone "
        f"had voted again and been ranked {time.monotonic() - restarted:.0f} s after the restart",
        flush=True,
    )
    assert name not in VOTING_GOES_ON or (during and not errors), tally.errors[-1:]


def await_lost_replies(site: Site, tally: Tally, seeded: int) -> None:
    """A vote that was stored just as a fault struck is acknowledged only when its voter has tried again."""
    rows = query(site, f"SELECT ballot_id::text FROM voting_vote ORDER BY id OFFSET {seeded}")
    wait_until(lambda: all(ballot in tally.acknowledged for (ballot,) in rows), what="a reply to every stored vote")


def query(site: Site, sql: str) -> list[tuple]:
    with psycopg.connect(site.palate.env["DATABASE_URL"]) as connection:
        return connection.execute(sql).fetchall()


def stored_votes(site: Site) -> int:
    return query(site, "SELECT count(*) FROM voting_vote")[0][0]


def ranked_votes(site: Site) -> int:
    with suppress(OSError, AssertionError):  # Down for the moment.
        return site.ranked_votes()
    return 0


def run(*, people: int, votes: int, every: float, seconds: float) -> None:
    # Both workers take rankings, so that they can race.
    with crowded_site(production=True, people=people, votes=votes, queues=("rankings", "rankings,live,bulk")) as site:
        seeded, covered, done = stored_votes(site), [], threading.Event()

        def watch() -> None:
            while not done.wait(0.25):
                covered.append(ranked_votes(site))

        threading.Thread(target=watch, daemon=True).start()
        with voting(site.palate.port, site.sessions, every=every) as tally:
            time.sleep(seconds)
            for name in FAULTS:
                suffer(site, tally, name, seconds)
            await_lost_replies(site, tally, seeded)
        stored = query(site, f"SELECT ballot_id::text, choice FROM voting_vote ORDER BY id OFFSET {seeded}")
        wait_until(lambda: ranked_votes(site) == seeded + len(stored), seconds=180, what="the last ranking")
        done.set()

    assert sorted(stored) == sorted(tally.acknowledged.items())
    readings = [count for count in covered if count]
    assert all(earlier <= later for earlier, later in pairwise(readings)), "an older snapshot replaced a newer one"
    print(f"All {len(stored):,} acknowledged votes are stored once and ranked.")
    print(f"In {len(readings)} readings of {len(set(readings))} snapshots, none was older than the one before.")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--short", action="store_true", help="fewer people and votes, as in CI")
    if parser.parse_args().short:
        run(people=10, votes=1000, every=1, seconds=3)
        run_races(production=True, rounds=4, restores=1)
        run_races(production=False, rounds=4, restores=1)
    else:
        run(people=200, votes=100_000, every=5, seconds=10)
        run_races(production=True, rounds=30, restores=5)
        run_races(production=False, rounds=30, restores=5)
