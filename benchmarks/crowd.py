"""Simulated people who vote as the page does, on an installation that runs in real processes on loopback."""

import http.client
import json
import random
import re
import tempfile
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from scenes.installation import Installation
from scenes.needs import ROOT
from scenes.services import Postgres, wait_until

PAUSE = "pause"  # In place of a ballot's id, between two sittings.
CSRF = "b" * 32
SPLIT = ("rankings", "live,bulk")  # The queues of the two workers.


@dataclass
class Site:
    palate: Installation
    postgres: Postgres | None
    sessions: list[str]
    token: str

    def ranked_votes(self) -> int:
        return self.palate.api("GET", "/studies/crowd/rankings/team", self.token)["votes"]


@contextmanager
def crowded_site(*, production: bool, people: int, votes: int, queues: tuple[str, str] = SPLIT) -> Iterator[Site]:
    """Gunicorn, two workers, the scheduler, PostgreSQL and Redis; or `palate serve`. Ready once it has ranked."""
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        postgres = stack.enter_context(Postgres()) if production else None
        options = {"postgres_url": postgres and postgres.url, "env": {"PYTHONPATH": str(ROOT)}}
        palate = stack.enter_context(Installation(folder, **options))
        script = f"from benchmarks.crowded_study import fill; fill({people}, {votes}, 'crowd.json')"
        palate.run("shell", "--no-imports", "--command", script)
        site = Site(palate, postgres, **json.loads((folder / "crowd.json").read_text()))
        palate.serve(queues=queues[0])
        if production:
            palate.start("second worker", "worker", "--queues", queues[1])
        wait_until(site.ranked_votes, seconds=300, what="the first ranking")
        yield site


@dataclass
class Tally:
    acknowledged: dict[str, str] = field(default_factory=dict)  # The choice, by ballot id.
    latencies: list[float] = field(default_factory=list)  # From the moment of the click to the next pair or a pause.
    resumptions: list[float] = field(default_factory=list)  # From "Vote on 5 more" to the next pair.
    errors: list[str] = field(default_factory=list)


class Person(threading.Thread):
    """Votes every `every` seconds (0: without a pause) until `stop`, trying a failed vote again as the page offers."""

    def __init__(self, port: int, session: str, every: float, tally: Tally, stop: threading.Event) -> None:
        super().__init__(daemon=True)
        self.connection = http.client.HTTPConnection("127.0.0.1", port, timeout=30)
        self.headers = {
            "Cookie": f"sessionid={session}; csrftoken={CSRF}",
            "Content-Type": "application/x-www-form-urlencoded",
            "HX-Request": "true",
        }
        self.every = every
        self.tally = tally
        self.stop = stop
        self.random = random.Random(session)
        self.ballot = self.start_sitting()

    def run(self) -> None:
        self.due = time.monotonic() + self.random.uniform(0, self.every)
        while not self.stop.wait(max(0, self.due - time.monotonic())):
            # Timed from when the click was due, so that a stall cannot hide the votes that it held up.
            start = self.due if self.every else time.monotonic()
            choice = self.random.choice(["left", "right", "tie"])
            following = self.insist(partial(self.vote, choice))
            if not following:
                return
            self.tally.latencies.append(time.monotonic() - start)
            self.tally.acknowledged[self.ballot] = choice
            if following == PAUSE:
                start = time.monotonic()
                following = self.insist(self.start_sitting)
                if not following:
                    return
                self.tally.resumptions.append(time.monotonic() - start)
            self.ballot = following
            self.due += self.every

    def insist(self, click: Callable[[], str]) -> str | None:
        """None if they are stopped before it works."""
        while True:
            try:
                return click()
            except (OSError, http.client.HTTPException) as error:
                self.tally.errors.append(repr(error))
            if self.stop.wait(1):
                return None
            self.due = time.monotonic()  # Nobody makes up for the votes that an outage cost them.

    def vote(self, choice: str) -> str:
        return self.send(f"/ballots/{self.ballot}/vote/", f"choice={choice}&may_pause=on&csrfmiddlewaretoken={CSRF}")

    def start_sitting(self) -> str:
        return self.send("/studies/crowd/vote/next/")

    def send(self, path: str, form: str | None = None) -> str:
        """Returns the id of the ballot on the page that comes back, or PAUSE."""
        try:
            self.connection.request("POST" if form else "GET", path, form, self.headers)
            reply = self.connection.getresponse()
            page = reply.read().decode()
        finally:
            self.connection.close()  # A server drops a connection that idles as long as a reader takes.
        if reply.status == 200 and (found := re.search(r'data-ballot="([\w-]+)"', page)):
            return found[1]
        if reply.status == 200 and form and "/vote/next/" in page:
            return PAUSE
        raise http.client.HTTPException(f"status {reply.status}")


@contextmanager
def voting(port: int, sessions: list[str], *, every: float) -> Iterator[Tally]:
    tally, stop = Tally(), threading.Event()
    people = [Person(port, session, every, tally, stop) for session in sessions]
    for person in people:
        person.start()
    try:
        yield tally
    finally:
        stop.set()
        for person in people:
            person.join()
