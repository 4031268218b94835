"""Undo imports, close, delete and restore while people vote. `benchmarks.faults` runs it on both databases."""

import json
import random
import tempfile
import threading
import time
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from pathlib import Path

import httpx2

from benchmarks.crowd import CSRF
from scenes.installation import Installation
from scenes.needs import ROOT
from scenes.services import Postgres, wait_until

READING_SECONDS = 0.1
ANSWERS = "prompt,model,answer\n" + "".join(
    f"Question {number}?,{model},Answer {number} of {model}.\n" for number in range(200) for model in "pqr"
)
ADD_PEOPLE = """
import json
from django.test import Client
from accounts.tokens import issue_token
from palate.operations.database import prepare_database
from scenes.making import make_person
prepare_database()
people = [make_person("admin", "admin"), *(make_person(f"simulated-{number}") for number in range(6))]
browser = Client()
browser.force_login(people[0])
print(json.dumps([browser.session.session_key, *(issue_token(person, name="Benchmark") for person in people)]))
"""


class Company:
    """An admin and six voters, on a running installation."""

    def __init__(self, palate: Installation, admin_session: str, admin_token: str, *voter_tokens: str) -> None:
        self.palate = palate
        self.admin_session = admin_session
        self.admin = self._client(admin_token)
        self.voters = [self._client(token) for token in voter_tokens]
        self.statuses: list[int] = []  # Of every reply, to anyone.
        self.random = random.Random(0)

    def _client(self, token: str) -> httpx2.Client:
        return httpx2.Client(
            base_url=f"{self.palate.url}/api/v1",
            headers={"Authorization": f"Bearer {token}", "Connection": "close"},
            event_hooks={"response": [lambda reply: self.statuses.append(reply.status_code)]},
            timeout=60,
            trust_env=False,
        )

    def add_study(self) -> tuple[str, int]:
        """Its slug, and the id of the import that brought its answers."""
        name = f"Simulated race {len(self.statuses)}"
        slug = self.admin.post("/studies", json={"name": name}).json()["slug"]
        upload = self.admin.post(f"/studies/{slug}/imports", files={"files": ("answers.csv", ANSWERS)})
        return slug, upload.json()["import_id"]

    def stored_votes(self, slug: str) -> set[str]:
        lines = self.admin.get(f"/studies/{slug}/exports/votes").text.splitlines()
        return {json.loads(line)["ballot_id"] for line in lines}

    def await_ranking_of(self, votes: set[str], slug: str) -> None:
        def is_ranked() -> bool:
            return self.admin.get(f"/studies/{slug}/rankings/team").json()["votes"] == len(votes)

        wait_until(is_ranked, seconds=120, what=f"a ranking of the {len(votes)} stored votes")

    @contextmanager
    def voting(self, slug: str) -> Iterator[dict[str, float]]:
        """Yields when each acknowledged vote was sent, by ballot id, at about the moment of the first votes."""
        stop = threading.Event()
        acknowledged: dict[str, float] = {}

        def vote(voter: httpx2.Client) -> None:
            while not stop.is_set():
                dealt = voter.post(f"/studies/{slug}/ballots")
                time.sleep(READING_SECONDS)
                if dealt.status_code != 200:
                    continue
                ballot_id = dealt.json()["id"]
                sent_at = time.monotonic()
                if voter.post(f"/ballots/{ballot_id}/vote", json={"choice": "left"}).status_code == 200:
                    acknowledged[ballot_id] = sent_at

        with ThreadPoolExecutor(len(self.voters)) as pool:
            running = [pool.submit(vote, voter) for voter in self.voters]
            try:
                time.sleep(self.random.uniform(0, 3 * READING_SECONDS))
                yield acknowledged
                time.sleep(3 * READING_SECONDS)
            finally:
                stop.set()
        for each in running:
            each.result()


def undo_import(company: Company) -> str:
    slug, import_id = company.add_study()
    with company.voting(slug) as acknowledged:
        is_undone = company.admin.delete(f"/studies/{slug}/imports/{import_id}").status_code == 204
    stored = company.stored_votes(slug)
    assert stored == set(acknowledged)
    assert is_undone != bool(stored)
    return "undone" if is_undone else "refused"


def close(company: Company) -> str:
    slug, _ = company.add_study()
    with company.voting(slug) as acknowledged:
        company.admin.post(f"/studies/{slug}/close").raise_for_status()
        at_close = company.stored_votes(slug)
    assert company.stored_votes(slug) == at_close == set(acknowledged)
    company.await_ranking_of(at_close, slug)
    return "closed"


def delete(company: Company) -> str:
    slug, _ = company.add_study()
    cookies = {"Cookie": f"sessionid={company.admin_session}; csrftoken={CSRF}"}
    form = {"confirm": slug, "csrfmiddlewaretoken": CSRF}
    with company.voting(slug):
        company.admin.post(f"{company.palate.url}/studies/{slug}/setup/delete/", data=form, headers=cookies)
    assert company.admin.get(f"/studies/{slug}").status_code == 404
    return "deleted"


def restore(company: Company) -> str:
    slug, _ = company.add_study()
    with company.voting(slug) as acknowledged:
        before_backup = set(acknowledged)
        company.palate.run("backup", "backup.sqlite3")
        company.palate.run("restore", "backup.sqlite3", "--yes")
        restored_at = time.monotonic()
    after_restore = {ballot_id for ballot_id, sent_at in acknowledged.items() if sent_at > restored_at}
    stored = company.stored_votes(slug)
    assert before_backup | after_restore <= stored <= set(acknowledged)
    company.await_ranking_of(stored, slug)
    (company.palate.folder / "backup.sqlite3").unlink()
    return "restored"


def run_races(*, production: bool, rounds: int, restores: int) -> None:
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        postgres_url = stack.enter_context(Postgres()).url if production else None
        env = {"PYTHONPATH": str(ROOT)}
        palate = stack.enter_context(Installation(folder, postgres_url=postgres_url, one_worker=True, env=env))
        keys = json.loads(palate.run("shell", "--no-imports", "--command", ADD_PEOPLE).stdout)
        company = Company(palate.serve(), *keys)
        races = [undo_import, close, delete] * rounds + [restore] * restores
        outcomes = Counter(race(company) for race in races)
        assert max(company.statuses) < 500, palate.log
        assert "Traceback" not in palate.log, palate.log
    print(f"Races on {'PostgreSQL' if production else 'SQLite'}: {dict(outcomes)}.")
    print(f"No vote was lost, and none of {len(company.statuses):,} replies was a server error.", flush=True)
