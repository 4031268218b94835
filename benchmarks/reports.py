"""How long each report takes to render for a large study. Run: python -m benchmarks.reports [--postgres]"""

import argparse
import os
import statistics
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path

import django
from django.db import connection
from django.test import Client
from django.test.utils import CaptureQueriesContext

from scenes.services import Postgres, create_database
from studies.markdown import rendering

TARGET_MS = 300
GROUPS = 6


def prepare(people: int, votes: int, folder: Path) -> tuple[Client, dict[str, str]]:
    """An admin, who is shown the most, and the address of each report. Models load only once Django is set up."""
    from accounts.models import Group, Person
    from benchmarks.crowded_study import fill
    from reports.sharing.records import request_freeze
    from scenes.making import make_person, run_jobs, signed_in
    from studies.models import Study

    fill(people, votes, str(folder / "crowd.json"))
    study, ids = Study.objects.get(), list(Person.objects.values_list("pk", flat=True))
    for number in range(GROUPS):
        group = Group.objects.create(name=f"Simulated group {number}")
        Person.objects.filter(pk__in=ids[number::GROUPS]).update(group=group)
    give_prices(people)
    admin, started = make_person("admin", "admin"), time.process_time()
    record = request_freeze(study, None, by=admin)
    run_jobs()
    print(f"Ranking, analysing and freezing took {time.process_time() - started:.0f} s of CPU.")
    client = signed_in(admin)
    client.post("/studies/crowd/plan/adopt/", headers={"Host": "localhost"})
    assert study.adoptions.exists()
    first, second = study.contestants.values_list("pk", flat=True)[:2]
    paths = {
        "A person's report": f"people/{study.voters.earliest('pk').pk}/",
        "List of people": "people/",
        "Team ranking": "team/",
        "Team ranking, one group": f"team/?group={group.pk}",
        "The plan": "plan/",
        "Trade-offs": "team/decision/",
        "Head to head": "team/head-to-head/",
        "One pair's votes": f"team/head-to-head/{first}/{second}/",
        "Heat map": "team/heat-map/",
        "Participation": "team/participation/",
        "Share and freeze": "team/share/",
        "Whole report": "team/share/whole/",
        "Frozen report": f"frozen/{record.pk}/",
        "HTML file": "team/share/report.html",
        "Workbook": "team/share/report.xlsx",
        "Frozen workbook, with every vote": f"frozen/{record.pk}/report.xlsx",
    }
    reports = {name: f"/studies/crowd/{path}" for name, path in paths.items()}
    return client, {"Baseline: the account page": "/account/"} | reports


def give_prices(people: int) -> None:
    """A tight budget, which makes the plan's search slowest."""
    from plans.models import Terms
    from studies.models import Study

    study = Study.objects.get()
    models = list(study.contestants.order_by("pk"))
    for number, model in enumerate(models):
        study.contestants.filter(pk=model.pk).update(seat_price=10 + 3 * number)
    Terms.objects.create(study=study, todays_model=models[0], budget=14 * people)


def measure(client: Client, path: str, repeats: int) -> tuple[float, float, int, int]:
    """Median milliseconds by the clock and of this process's CPU, queries, and kilobytes."""
    with CaptureQueriesContext(connection) as queries:
        reply = client.get(path, headers={"Host": "localhost"})
    assert reply.status_code == 200, path
    count, clock, cpu = len(queries), [], []
    for _ in range(repeats):
        rendering._render_cached.cache_clear()  # Nobody has read these answers yet.
        started, used = time.perf_counter(), time.process_time()
        client.get(path, headers={"Host": "localhost"})
        clock.append(time.perf_counter() - started)
        cpu.append(time.process_time() - used)
    return 1000 * statistics.median(clock), 1000 * statistics.median(cpu), count, len(reply.content) // 1000


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--people", type=int, default=300)
    parser.add_argument("--votes", type=int, default=100_200, help="shared equally (default: %(default)s)")
    parser.add_argument("--repeats", type=int, default=5)
    parser.add_argument("--postgres", action="store_true", help="the database's own CPU time is then left out")
    options = parser.parse_args()
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        url = create_database(stack.enter_context(Postgres()).url) if options.postgres else ""
        os.environ.update(PALATE_DATA=str(folder), DATABASE_URL=url, REDIS_URL="", PALATE_EMBEDDINGS="off")
        os.environ["DJANGO_SETTINGS_MODULE"] = "palate.settings"
        django.setup()
        client, paths = prepare(options.people, options.votes, folder)
        print("| Page | Clock, ms | CPU, ms | Queries | kB |\n|---|--:|--:|--:|--:|")
        for name, path in paths.items():
            clock, cpu, queries, size = measure(client, path, options.repeats)
            print(f"| {name} | {clock:.0f} | {cpu:.0f} | {queries} | {size} |", flush=True)
        print(f"The target is {TARGET_MS} ms. Load average: {os.getloadavg()[0]:.1f} on {os.cpu_count()} cores.")


if __name__ == "__main__":
    main()
