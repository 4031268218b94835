"""What `palate serve` uses while nobody does, and when it starts with many studies to analyse. Linux only.

python -m benchmarks.idle [--seconds 60] [--studies 24] [--votes 2000]
"""

import argparse
import os
import signal
import statistics
import subprocess
import sys
import tempfile
import time
import urllib.request
from pathlib import Path

import django

from benchmarks.freshness import STUDY, seconds_to_show, write_votes
from scenes.installation import Installation
from scenes.resources import family, family_megabytes, family_processor_seconds
from scenes.services import free_port, wait_until

PEOPLE, MODELS = 30, 6
TRIALS = 10
PAGES = ("vote/", "me/", "team/", "people/", "plan/")


def measure_idle(what: str, pid: int, seconds: int) -> None:
    before = family_processor_seconds(pid)
    time.sleep(seconds)
    share = (family_processor_seconds(pid) - before) / seconds
    print(f"{what:44} {share:5.1%} of a core {family_megabytes(pid):5.0f} MB in {len(family(pid))} processes")


def is_settled() -> bool:
    from jobs.models import Job
    from rankings.jobs import unanalysed_studies

    is_busy = Job.objects.filter(state__in=[Job.State.QUEUED, Job.State.RUNNING]).exists()
    return not is_busy and not unanalysed_studies().exists()


def have_workers_reported(since: object) -> bool:
    from jobs.models import Heartbeat

    return Heartbeat.objects.filter(seen_at__gt=since).exclude(queues=[]).count() == 3


def read_pages(palate: Installation) -> None:
    from django.test import Client

    from accounts.models import Person

    client = Client()
    client.force_login(Person.objects.get())
    cookie = {"Cookie": f"sessionid={client.cookies['sessionid'].value}"}
    for page in PAGES:
        urllib.request.urlopen(urllib.request.Request(f"{palate.url}{STUDY}/{page}", headers=cookie)).read()


def measure_after_use(palate: Installation, token: str, seconds: int) -> None:
    from django.utils import timezone

    pid = palate.serve().processes["web"].pid
    wait_until(is_settled, seconds=600, what="the first analysis")
    waits = [seconds_to_show(palate, token) for _ in range(TRIALS)]
    print(f"A vote shows in its ranking: median {statistics.median(waits):.2f} s, slowest {max(waits):.2f} s")
    read_pages(palate)
    wait_until(is_settled, seconds=600, what="the last analysis")
    measure_idle("Idle, after votes and reports", pid, seconds)
    print(f"The first vote after that shows in {seconds_to_show(palate, token):.2f} s")
    wait_until(is_settled, seconds=600, what="the last analysis")

    for worker in family(pid)[1:]:  # Their successors are no forks.
        os.kill(worker, signal.SIGKILL)
    killed_at = timezone.now()
    wait_until(lambda: have_workers_reported(killed_at), seconds=120, what="new workers")
    time.sleep(5)
    measure_idle("Baseline: workers that share no memory", pid, seconds)
    palate.stop()


def measure_start(palate: Installation) -> None:
    from django.utils import timezone

    started_at = timezone.now()
    pid = palate.serve().processes["web"].pid
    wait_until(lambda: have_workers_reported(started_at), seconds=120, what="the workers")
    print(f"Starting takes {family_processor_seconds(pid):.1f} processor seconds")
    palate.stop()


def measure_bare_django(palate: Installation, seconds: int) -> None:
    command = [
        sys.executable,
        "-m",
        "waitress",
        f"--listen=127.0.0.1:{free_port()}",
        "benchmarks.bare_site:application",
    ]
    with subprocess.Popen(command, env=palate.env, stderr=subprocess.DEVNULL) as server:
        time.sleep(5)
        measure_idle("Baseline: Django with one view", server.pid, seconds)
        server.terminate()


def measure_backlog(palate: Installation, studies: int) -> None:
    from django.core.management import call_command

    from rankings.models import Analysis

    for number in range(1, studies):
        with Path(os.devnull).open("w") as quiet:
            call_command("import", str(palate.folder / "votes.csv"), "--study", f"other-{number}", stdout=quiet)
    Analysis.objects.all().delete()
    started = time.monotonic()
    pid = palate.start("web", "serve", "--port", palate.port).pid
    peak, processes = 0.0, 0
    while Analysis.objects.count() < studies:
        assert time.monotonic() - started < 1200, "the studies were never analysed"
        peak = max(peak, family_megabytes(pid))
        processes = max(processes, len(family(pid)))
        time.sleep(0.2)
    seconds = time.monotonic() - started
    print(f"Starting with {studies} unanalysed studies: {peak:.0f} MB and {processes} processes, for {seconds:.0f} s")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=int, default=60, help="how long each idle spell is")
    parser.add_argument("--studies", type=int, default=24)
    parser.add_argument("--votes", type=int, default=2000, help="in each study; over 1,000 take a child process")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder, Installation(Path(folder)) as palate:
        write_votes(Path(folder, "votes.csv"), options.votes, PEOPLE, MODELS)
        palate.run("import", "votes.csv", "--study", "bench")
        token = palate.json("adduser", "manager@example.org", "--role", "manager", "--token")["token"]
        os.environ.update({"DATABASE_URL": "", **palate.env, "DJANGO_SETTINGS_MODULE": "palate.settings"})
        django.setup()
        measure_after_use(palate, token, options.seconds)
        measure_start(palate)
        measure_bare_django(palate, min(options.seconds, 10))
        measure_backlog(palate, options.studies)
        print(palate.log if "Traceback" in palate.log else "", end="")


if __name__ == "__main__":
    main()
