"""Dealing among many models, and voting beside a big deletion, on SQLite. Run: python -m benchmarks.big_studies"""

import argparse
import json
import os
import shutil
import sqlite3
import tempfile
import time
from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import httpx2
import numpy as np

from benchmarks.crowd import CSRF, voting
from scenes.installation import Installation
from scenes.needs import ROOT
from scenes.services import wait_until

SIZES = [50, 500]
DEALS = 200
PEOPLE = 8
EVERY_SECONDS = 3
QUIET_SECONDS = 30
PATIENCE_SECONDS = 900
ENV = {"PYTHONPATH": str(ROOT)}
BIG = "(SELECT max(id) FROM studies_study)"


@dataclass
class Admin:
    """Of a running installation that holds the study "big"."""

    palate: Installation
    session: str

    def send(self, path: str, **form: str) -> None:
        reply = httpx2.post(
            f"{self.palate.url}/studies/big/{path}",
            data=form | {"csrfmiddlewaretoken": CSRF},
            headers={"Cookie": f"sessionid={self.session}; csrftoken={CSRF}"},
            timeout=PATIENCE_SECONDS,
            trust_env=False,
        )
        assert reply.status_code == 302, reply.status_code

    def read(self, sql: str) -> Any:
        with closing(sqlite3.connect(self.palate.folder / "data" / "palate.sqlite3", timeout=20)) as database:
            return database.execute(sql).fetchone()[0]


def shell(palate: Installation, script: str) -> str:
    return palate.run("shell", "--no-imports", "--command", script).stdout


def call(palate: Installation, function: str, *arguments: object) -> str:
    return shell(palate, f"from benchmarks.big_study_rows import {function}; {function}(*{arguments!r})")


def do_nothing(admin: Admin) -> None:
    time.sleep(QUIET_SECONDS)


def delete_study(admin: Admin) -> None:
    started = time.monotonic()
    admin.send("setup/delete/", confirm="big")
    print(f"  The page replied after {time.monotonic() - started:.1f} s")
    while admin.read("SELECT count(*) FROM studies_study") > 1:
        assert time.monotonic() - started < PATIENCE_SECONDS
        time.sleep(0.5)


def undo_import(admin: Admin) -> None:
    batch = admin.read(f"SELECT id FROM studies_batch WHERE study_id = {BIG}")
    admin.send(f"setup/imports/{batch}/undo/")
    assert not admin.read(f"SELECT count(*) FROM studies_prompt WHERE study_id = {BIG}")


def erase_prompts(admin: Admin) -> None:
    ids = admin.read(f"SELECT group_concat(id, ' ') FROM studies_prompt WHERE study_id = {BIG}")
    admin.send("setup/prompts/erase/", ids=ids, confirmed="yes", with_versions="on")
    assert not admin.read(f"SELECT count(*) FROM studies_prompt WHERE study_id = {BIG} AND erased_at IS NULL")


def remove_judge(admin: Admin) -> None:
    admin.send(f"setup/judges/{admin.read('SELECT id FROM judges_judge')}/remove/")
    assert not admin.read("SELECT count(*) FROM judges_judge")


def delete_at_once(admin: Admin) -> None:
    """The baseline: Django's own cascade, in one transaction."""
    imports = "from django.db import transaction; from studies.models import Study"
    shell(admin.palate, f"{imports}\nwith transaction.atomic(): Study.objects.filter(slug='big').delete()")


DELETIONS: dict[str, Callable[[Admin], None]] = {
    "nothing": do_nothing,
    "study": delete_study,
    "import": undo_import,
    "prompts": erase_prompts,
    "judge": remove_judge,
    "baseline": delete_at_once,
}


def measure_dealing(folder: Path) -> None:
    with Installation(folder, env=ENV) as palate:
        figures = json.loads(call(palate, "time_dealing", SIZES, DEALS))
    print(f"Dealing among {SIZES[0]} and {SIZES[1]} models (load average {os.getloadavg()[0]:.1f})")
    for way, (few, many) in figures.items():
        print(f"  {way}: {few:.1f} ms and {many:.1f} ms. Ratio {many / few:.1f}", flush=True)


def measure_deletions(folder: Path, names: list[str], answers: int) -> None:
    """Each starts from a copy of the same database."""
    with Installation(folder / "filled", env=ENV) as filled:
        call(filled, "fill_two_studies", PEOPLE, answers, "keys.json")
    keys = json.loads((filled.folder / "keys.json").read_text())
    for name in names:
        print(f"Deleting: {name}, in a study of {answers:,} answers", flush=True)
        shutil.copytree(filled.folder, folder / name)
        with Installation(folder / name, env=ENV) as palate:
            if name == "judge":
                call(palate, "add_judge")
            vote_beside(DELETIONS[name], palate.serve(), keys)
        shutil.rmtree(folder / name)


def vote_beside(deletion: Callable[[Admin], None], palate: Installation, keys: dict[str, Any]) -> None:
    ranking = "/studies/crowd/rankings/team"
    wait_until(lambda: palate.api("GET", ranking, keys["token"])["votes"], seconds=300, what="the first ranking")
    with voting(palate.port, keys["sessions"], every=EVERY_SECONDS) as tally:
        wait_until(lambda: len(tally.latencies) >= PEOPLE, seconds=120, what="the first votes")
        warming = len(tally.latencies)
        started = time.monotonic()
        deletion(Admin(palate, keys["admin"]))
        seconds = time.monotonic() - started
    waits = tally.latencies[warming:]
    median, p95, longest = 1000 * np.percentile(waits, [50, 95, 100])
    print(
        f"  {seconds:.0f} s; {len(waits):,} votes, {len(tally.errors)} failed; median {median:.0f} ms, 95th percentile "
        f"{p95:.0f} ms, longest {longest:.0f} ms (load average {os.getloadavg()[0]:.1f})",
        *set(tally.errors),
        flush=True,
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    everything = ["dealing", *DELETIONS]
    parser.add_argument("--only", nargs="+", choices=everything, default=everything)
    parser.add_argument("--answers", type=int, default=200_000, help="in the study that is deleted")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        if "dealing" in options.only:
            measure_dealing(Path(folder, "dealing"))
        if deletions := [name for name in options.only if name in DELETIONS]:
            measure_deletions(Path(folder), deletions, options.answers)


if __name__ == "__main__":
    main()
