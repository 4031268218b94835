"""A whole Palate in processes of its own, driven from outside as an admin or a script would."""

import json
import os
import re
import secrets
import sqlite3
import subprocess
import sys
import tempfile
import urllib.error
import urllib.request
from contextlib import ExitStack, closing, contextmanager
from functools import cache
from pathlib import Path

import httpx2

from scenes.services import Redis, create_database, free_port, wait_until

# In the order in which one kind of work leads to the next, so that none slips between two questions.
SETTLE = """
import time
from django.utils import timezone
from jobs.models import Job
from rankings.jobs import sort_new_prompts, unanalysed_studies
from rankings.topics.placements import unsorted_prompts
pending = [unsorted_prompts(), Job.objects.filter(state__in=Job.ACTIVE), unanalysed_studies()]
while any(work.exists() for work in pending):
    assert not Job.objects.filter(state=Job.State.FAILED, queue="rankings").exists(), "A ranking job failed."
    sort_new_prompts()  # The sweeper would take up to ten seconds, and a job would rest after its last run.
    now = timezone.now()
    Job.objects.filter(state=Job.State.QUEUED, queue="rankings", run_after__gt=now).update(run_after=now)
    time.sleep(0.2)
"""


class Installation:
    """On the embedded default; or, given a PostgreSQL server's URL, as in production, with gunicorn and Redis."""

    def __init__(
        self, folder, *, postgres_url=None, command=(sys.executable, "-m", "palate"), env=None, one_worker=False
    ):
        folder.mkdir(parents=True, exist_ok=True)
        self.folder, self.command, self.postgres_url = folder, list(command), postgres_url
        self.port = free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self.log_path = folder / "log"
        self.processes = {}
        self.serve_options = ["--one-worker"] if one_worker else []
        self.headers = {}  # Sent with every request.
        ours = ("PALATE_", "DATABASE_URL", "REDIS_URL", "DJANGO_", "CELERY_", "PYTHONPATH", "PYTHONDONTWRITE")
        self.env = {name: value for name, value in os.environ.items() if not name.startswith(ours)}
        self.env |= {"PALATE_DATA": str(folder / "data"), "OPENBLAS_NUM_THREADS": "1", "PALATE_EMBEDDINGS": "off"}
        self._cleanup = ExitStack()
        if postgres_url:
            self.redis = self._cleanup.enter_context(Redis())
            self.env |= {
                "DATABASE_URL": create_database(postgres_url),
                "REDIS_URL": self.redis.url,
                "PALATE_PRODUCTION": "true",
                "PALATE_URL": self.url,
                "PALATE_SECRET_KEY": secrets.token_urlsafe(50),
            }
        self.env |= env or {}

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        self.stop()
        self._cleanup.close()

    @property
    def log(self):
        return self.log_path.read_text()

    def run(self, *arguments, check=True, **options):
        command = [*self.command, *map(str, arguments)]
        done = subprocess.run(
            command, env=self.env, cwd=self.folder, capture_output=True, text=True, timeout=600, **options
        )
        assert not check or done.returncode == 0, done.stderr
        return done

    def json(self, *arguments):
        return json.loads(self.run(*arguments, "--json").stdout)

    def start(self, name, *arguments):
        with self.log_path.open("a") as log:
            self.processes[name] = subprocess.Popen(
                [*self.command, *map(str, arguments)], env=self.env, cwd=self.folder, stdout=log, stderr=log
            )
        return self.processes[name]

    def serve(self, *, queues="rankings,live,bulk"):
        if self.postgres_url:
            self.start("web", "web", "--port", self.port)
            self.start("worker", "worker", "--queues", queues)
            self.start("scheduler", "scheduler")
        else:
            self.start("web", "serve", "--port", self.port, *self.serve_options)
        wait_until(self._is_up, seconds=120, what="the web server")
        return self

    def _is_up(self):
        assert self.processes["web"].poll() is None, self.log
        return self.request("GET", "/healthz")[0] == 200

    def settle(self):
        """Wait until the jobs have nothing left to do. Until then figures move, as the analysis refits a quick fit."""
        self.run("shell", "--no-imports", "--command", SETTLE)

    def stop(self):
        for process in self.processes.values():
            process.terminate()
        while self.processes:
            _, process = self.processes.popitem()
            try:
                process.wait(10)
            except subprocess.TimeoutExpired:
                process.kill()

    def first_admin_link(self):
        return re.findall(r"http://\S+/join/\S+", self.log)[-1]

    def request(self, method, path, *, token=None, body=None):
        """The status, and the reply as JSON if it is JSON, else as text."""
        headers = self.headers | ({"Authorization": f"Bearer {token}"} if token else {})
        if body is not None:
            headers["Content-Type"] = "application/json"
        data = None if body is None else json.dumps(body).encode()
        try:
            reply = urllib.request.urlopen(
                urllib.request.Request(self.url + path, data, headers, method=method), None, 60
            )
        except urllib.error.HTTPError as refusal:
            reply = refusal
        with reply:
            text = reply.read().decode()
        return reply.status, json.loads(text) if text and "json" in reply.headers.get("Content-Type", "") else text

    def api(self, method, path, token, body=None):
        status, reply = self.request(method, f"/api/v1{path}", token=token, body=body)
        assert status < 300, (status, reply)
        return reply

    def fetch(self, method, path, token, **options):
        """An API route's whole response, for multipart forms and for files."""
        headers = self.headers | {"Authorization": f"Bearer {token}"}
        url = f"{self.url}/api/v1{path}"
        return httpx2.request(method, url, headers=headers, timeout=150, trust_env=False, **options)


@cache
def _migrated_sqlite():
    with tempfile.TemporaryDirectory() as folder, Installation(Path(folder)) as palate:
        palate.run("shell", "--command", "from palate.operations.database import prepare_database; prepare_database()")
        with closing(sqlite3.connect(Path(folder, "data", "palate.sqlite3"))) as database:
            database.execute("PRAGMA journal_mode=DELETE")
            return database.serialize()


@contextmanager
def installation_under_test(folder, *, embedded=False):
    """On the suite's database, unless `embedded`. Fails if any process logged a traceback."""
    postgres_url = None if embedded else os.environ.get("PALATE_TEST_DATABASE_URL")
    with Installation(folder, postgres_url=postgres_url, one_worker=True) as palate:
        if not palate.postgres_url:  # Migrating takes seconds, and the tests of a first start use `Installation`.
            (folder / "data").mkdir(mode=0o700)
            (folder / "data" / "palate.sqlite3").write_bytes(_migrated_sqlite())
        try:
            yield palate
        finally:
            log = palate.log if palate.log_path.exists() else ""
            print(log)
    assert "Traceback" not in log
