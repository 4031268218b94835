"""How soon a vote shows in its voter's ranking, and how long the reports take, on real processes.

python -m benchmarks.freshness [--votes 100000] [--people 300] [--models 10] [--postgres URL]
"""

import argparse
import csv
import os
import statistics
import tempfile
import threading
import time
import urllib.request
from collections.abc import Callable
from pathlib import Path

import django
import numpy as np
from scipy.special import expit

from scenes.installation import Installation
from scenes.services import wait_until

STUDY = "/studies/bench"
PROMPTS, TOPICS = 500, 8
TRIALS = 20
COLLEAGUES, VOTES_A_SECOND = 10, 10


def write_votes(path: Path, votes: int, people: int, models: int) -> None:
    """Simulated votes, with texts and topics so that every term of the model is in use."""
    random = np.random.default_rng(0)
    taste = random.normal(0, 0.6, models) + random.normal(0, 0.4, (people, models))
    luck, words = random.normal(0, 0.4, (PROMPTS, models)), random.integers(3, 40, (PROMPTS, models))
    voter, prompt, a = (random.integers(count, size=votes) for count in (people, PROMPTS, models))
    b = (a + random.integers(1, models, votes)) % models
    left_wins = random.random(votes) < expit(taste[voter, a] - taste[voter, b] + luck[prompt, a] - luck[prompt, b])
    with path.open("w", newline="") as file:
        out = csv.writer(file)
        out.writerow(["voter", "prompt", "topic", "model_a", "model_b", "answer_a", "answer_b", "winner"])
        for who, asked, *sides, won in zip(voter, prompt, a, b, left_wins, strict=True):
            names, texts = [f"Model {side}" for side in sides], ["Word. " * words[asked, side] for side in sides]
            about = [f"Simulated voter {who}", f"Question {asked}", f"Topic {asked % TOPICS}"]
            out.writerow([*about, *names, *texts, "model_a" if won else "model_b"])


def vote(palate: Installation, token: str) -> None:
    ballot = palate.api("POST", f"{STUDY}/ballots", token)
    choice = "left" if len(ballot["left"]) < len(ballot["right"]) else "right"
    palate.api("POST", f"/ballots/{ballot['id']}/vote", token, {"choice": choice})


def seconds_to_show(palate: Installation, token: str) -> float:
    """From the vote's acknowledgement until the voter's ranking counts it."""
    before = palate.api("GET", f"{STUDY}/rankings/me", token)["votes"]
    vote(palate, token)
    started = time.monotonic()
    while palate.api("GET", f"{STUDY}/rankings/me", token)["votes"] == before:
        assert time.monotonic() - started < 300, "the vote never showed"
        time.sleep(0.05)
    return time.monotonic() - started


def keep_voting(palate: Installation, token: str, stop: threading.Event) -> None:
    while not stop.wait(COLLEAGUES / VOTES_A_SECOND):
        vote(palate, token)


def refit_everything() -> None:
    """The baseline: read every vote, fit from nothing and rank everyone. It is spared the queue and the writing."""
    from rankings.loading import load_votes
    from rankings.stats.classic import classic, classic_by_voter
    from rankings.stats.pooling import fit_pooled
    from rankings.stats.results import people_results, team_result
    from studies.models import Study

    table = load_votes(Study.objects.get()).table
    fit = fit_pooled(table)
    team_result(fit), people_results(fit), classic(table), classic_by_voter(table)


def measure_processor_time() -> None:
    """With the server stopped. Unlike the waits, these hardly depend on what else the machine is doing."""
    from accounts.models import Person
    from jobs.leases import Run
    from jobs.models import Job
    from rankings.refresh import refresh
    from scenes.making import next_ballot
    from studies.models import Study
    from voting.ballots.casting import cast_vote

    study, seconds = Study.objects.get(), []
    for _ in range(6):
        cast_vote(next_ballot(Person.objects.earliest("pk"), study), "left")
        seconds.append(timed(lambda: refresh(Run(Job()), study.pk), time.process_time))
    show("Processor: a worker's first refit", seconds[:1])
    show("Processor: each later refit", seconds[1:])
    show("Processor: baseline", [timed(refit_everything, time.process_time) for _ in range(2)])


def timed(action: Callable[[], object], clock: Callable[[], float] = time.monotonic) -> float:
    started = clock()
    action()
    return clock() - started


def show(what: str, seconds: list[float]) -> None:
    figures = f"median {statistics.median(seconds):6.3f} s, slowest {max(seconds):6.3f} s"
    print(f"{what:44} {figures}, of {len(seconds):2}; load {os.getloadavg()[0]:.1f}", flush=True)


def measure_votes(palate: Installation, token: str, others: list[str]) -> None:
    show("Votes one after another", [seconds_to_show(palate, token) for _ in range(TRIALS)])
    stop = threading.Event()
    threads = [threading.Thread(target=keep_voting, args=(palate, other, stop)) for other in others]
    for thread in threads:
        thread.start()
        time.sleep(1 / VOTES_A_SECOND)
    try:
        show(f"Beside {VOTES_A_SECOND} other votes a second", [seconds_to_show(palate, token) for _ in range(TRIALS)])
    finally:
        stop.set()
        for thread in threads:
            thread.join()


def measure(palate: Installation) -> None:
    from django.test import Client

    from accounts.people import add_person
    from accounts.tokens import issue_token
    from rankings.models import Analysis
    from voting.models import Voter

    people = [add_person(email=f"manager{at}@example.org", role="manager")[0] for at in range(1 + COLLEAGUES)]
    token, *others = (issue_token(person, name="benchmark") for person in people)
    palate.serve()
    wait_until(Analysis.objects.exists, seconds=1200, what="the first analysis")
    measure_votes(palate, token, others)
    show("Baseline: refit everything, in process", [timed(refit_everything) for _ in range(2)])

    client = Client()
    client.force_login(people[0])
    cookie = {"Cookie": f"sessionid={client.cookies['sessionid'].value}"}
    pages = {"A person's report": f"people/{Voter.objects.earliest('pk').pk}/", "Team": "team/", "People": "people/"}
    for name, path in pages.items():
        request = urllib.request.Request(f"{palate.url}{STUDY}/{path}", headers=cookie)
        show(f"Page: {name}", [timed(lambda r=request: urllib.request.urlopen(r).read()) for _ in range(TRIALS)])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--votes", type=int, default=100_000)
    parser.add_argument("--people", type=int, default=300)
    parser.add_argument("--models", type=int, default=10)
    parser.add_argument("--postgres", metavar="URL", help="a server to make a new database on; default: SQLite")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder, Installation(Path(folder), postgres_url=options.postgres) as palate:
        write_votes(Path(folder, "votes.csv"), options.votes, options.people, options.models)
        print(palate.json("import", "votes.csv", "--study", "bench")["added"], flush=True)
        os.environ.update({"DATABASE_URL": "", **palate.env, "DJANGO_SETTINGS_MODULE": "palate.settings"})
        django.setup()
        measure(palate)
        palate.stop()
        measure_processor_time()
        print(palate.log if "Traceback" in palate.log else "", end="")


if __name__ == "__main__":
    main()
