"""The gateway beside LiteLLM's proxy, and voting beside 200 streams. Run: python -m benchmarks.gateway"""

import argparse
import multiprocessing
import os
import shutil
import sys
import time
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from benchmarks.crowd import Site, Tally, crowded_site, voting
from benchmarks.gateway import servers, traffic
from benchmarks.gateway.client import Route, Stream
from benchmarks.gateway.servers import Proxy
from benchmarks.load import EVERY_SECONDS
from scenes.resources import family_processor_seconds

DATABASES = ("SQLite", "PostgreSQL")


@dataclass
class Table:
    headings: list[str]
    rows: list[list[str]] = field(default_factory=list)

    def __str__(self) -> str:
        rule = "|---|---|" + "--:|" * (len(self.headings) - 2)
        headings, *rows = (f"| {' | '.join(cells)} |" for cells in [self.headings, *self.rows])
        return "\n".join([headings, rule, *rows])


class Run:
    def __init__(self, options: argparse.Namespace) -> None:
        self.options = options
        self.errors: Counter[str] = Counter()
        self.delays = Table(["Database", "Route", "Median", "95th percentile", "Added: median", "Added: 95th"])
        self.bursts = Table(
            [
                *("Database", "Proxy", "Errors", "Most at once", "First token: median", "95th", "All done in"),
                *("Processor time", "Memory: idle", "Peak"),
            ]
        )
        self.votes = Table(
            [
                *("Database", "Streams at once", "Answers", "Stream errors", "Tokens a second"),
                *("Votes", "Vote errors", "Median", "95th percentile"),
            ]
        )

    def measure(self, database: str, direct: Route, litellm: Proxy) -> None:
        options = self.options
        with crowded_site(production=database == "PostgreSQL", people=options.voters, votes=options.stored) as site:
            gateway = servers.start_gateway(site.palate, direct)
            self.time_first_tokens(database, direct, [gateway.route, litellm.route])
            self.send_burst(database, gateway)
            self.vote_alone(database, site)
            self.vote_beside_streams(database, site, gateway.route)
            if "Traceback" in site.palate.log:
                self.errors[f"Palate logged a traceback:\n{site.palate.log[-3000:]}"] += 1

    def time_first_tokens(self, database: str, direct: Route, proxied: list[Route]) -> None:
        by_route = traffic.one_at_a_time([direct, *proxied], self.options.rounds)
        baseline = first_token_ms(by_route[direct.name])
        for name, streams in by_route.items():
            self.count_errors(name, streams)
            waits = first_token_ms(streams)
            added = ["", ""] if name == direct.name else [f"{ms:.1f} ms" for ms in waits - baseline]
            self.delays.rows.append([database, name, *(f"{ms:.1f} ms" for ms in waits), *added])

    def send_burst(self, database: str, proxy: Proxy) -> None:
        idle = proxy.megabytes("VmRSS")
        processor_before = family_processor_seconds(proxy.pid)
        began = time.monotonic()
        streams = traffic.burst(proxy.route, self.options.streams)
        self.bursts.rows.append(
            [
                database,
                proxy.route.name,
                str(self.count_errors(proxy.route.name, streams)),
                str(traffic.most_at_once(streams)),
                *(f"{ms:,.0f} ms" for ms in first_token_ms(streams)),
                f"{time.monotonic() - began:.1f} s",
                f"{family_processor_seconds(proxy.pid) - processor_before:.1f} s",
                f"{idle:.0f} MB",
                f"{proxy.megabytes('VmHWM'):.0f} MB",
            ]
        )

    def vote_alone(self, database: str, site: Site) -> None:
        with voting(site.palate.port, site.sessions, every=EVERY_SECONDS) as tally:
            time.sleep(self.options.seconds)
        self.votes.rows.append([database, "0", "", "", "", *self.voting_cells(tally)])

    def vote_beside_streams(self, database: str, site: Site, route: Route) -> None:
        options = self.options
        # In this process, reading the streams would hold up the threads that time the votes.
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as other_process:
            other_process.submit(traffic.most_at_once, []).result()  # So that it has started.
            with voting(site.palate.port, site.sessions, every=EVERY_SECONDS) as tally:
                chat = other_process.submit(
                    traffic.keep_chatting, route, options.streams, options.seconds, options.pace
                )
                streams = chat.result()
        self.votes.rows.append(
            [
                database,
                str(traffic.most_at_once(streams)),
                f"{len(streams):,}",
                str(self.count_errors(route.name, streams)),
                f"{delivered_pace(streams):.0f}",
                *self.voting_cells(tally),
            ]
        )

    def voting_cells(self, tally: Tally) -> list[str]:
        self.errors.update(f"Voting: {error}" for error in tally.errors)
        waits = 1000 * np.percentile(tally.latencies + tally.resumptions, [50, 95])
        return [f"{len(tally.latencies):,}", str(len(tally.errors)), *(f"{ms:,.0f} ms" for ms in waits)]

    def count_errors(self, route: str, streams: list[Stream]) -> int:
        errors = [f"{route}: {stream.error}" for stream in streams if stream.error]
        self.errors.update(errors)
        return len(errors)


def first_token_ms(streams: list[Stream]) -> np.ndarray:
    """The median and the 95th percentile."""
    waits = [stream.first_token - stream.sent for stream in streams if stream.first_token]
    return 1000 * np.percentile(waits or [np.nan], [50, 95])


def delivered_pace(streams: list[Stream]) -> float:
    """Tokens a second in one stream, with the wait for the first."""
    tokens = sum(stream.tokens for stream in streams if not stream.error)
    return tokens / sum(stream.ended - stream.sent for stream in streams)


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("--litellm", default="litellm", metavar="PROGRAM", help="LiteLLM's proxy (default: from PATH)")
    add("--databases", nargs="+", choices=DATABASES, default=DATABASES)
    add("--voters", type=int, default=30, help="people who vote at once")
    add("--rounds", type=int, default=200, help="single requests on each route")
    add("--streams", type=int, default=200, help="streams at once")
    add("--pace", type=float, default=30, help="tokens a second in each stream")
    add("--seconds", type=int, default=60, help="of voting, without the streams and then with them")
    add("--stored", type=int, default=100_000, help="votes already stored")
    options = parser.parse_args()
    program = shutil.which(options.litellm)
    if not program:
        parser.error("Install 'litellm[proxy]' in an environment of its own, and name its program with --litellm.")
    options.litellm = str(Path(program).absolute())
    return options


def main() -> None:
    run = Run(parse_options())
    print(f"Load average at the start: {os.getloadavg()[0]:.1f}")
    with servers.provider(run.options.pace) as direct, servers.litellm(run.options.litellm, direct) as litellm:
        for database in run.options.databases:
            print(f"Measuring on {database}", flush=True)
            run.measure(database, direct, litellm)
        run.send_burst("None", litellm)
    print("", run.delays, run.bursts, run.votes, sep="\n\n")
    if run.errors:
        sys.exit("\n".join(f"{count} times: {error}" for error, count in run.errors.items()))


if __name__ == "__main__":
    main()
