import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from scenes.installation import Installation
from scenes.needs import ROOT
from scenes.resources import family
from scenes.services import wait_until
from tests.smoke import import_answers, vote_and_rank


def is_gone(pid):
    return subprocess.run(["ps", "-o", "stat=", "-p", str(pid)], capture_output=True).stdout[:1] in (b"", b"Z")


@pytest.mark.long_journey
def test_a_script_imports_votes_and_reads_its_ranking_through_a_real_worker(palate):
    token = import_answers(palate)
    assert vote_and_rank(palate.serve(), token) == ["long", "short"]


@pytest.mark.skipif(sys.platform != "linux", reason="uses pgrep")
@pytest.mark.long_journey
def test_killing_the_server_leaves_no_worker_behind(tmp_path):
    def workers():
        return subprocess.run(["pgrep", "-P", str(web.pid)], capture_output=True, text=True).stdout.split()

    with Installation(tmp_path) as palate:
        web = palate.serve().processes["web"]
        pids = wait_until(lambda: len(workers()) == 3 and workers())
        assert (tmp_path / "data" / "secret-key").stat().st_mode & 0o077 == 0
        second = palate.run("serve", "--port", palate.port, check=False)
        assert (second.returncode, "Try another --host or --port" in second.stderr) == (1, True)

        web.send_signal(signal.SIGKILL)
        assert wait_until(lambda: all(map(is_gone, pids)))


@pytest.mark.skipif(sys.platform != "linux", reason="only there do workers start as forks")
@pytest.mark.long_journey
def test_a_forked_worker_ranks_and_is_replaced_when_killed(palate):
    token = import_answers(palate)
    web = palate.start("web", "serve", "--port", palate.port, "--one-worker")
    wait_until(lambda: palate.request("GET", "/healthz")[0] == 200, seconds=120, what="the web server")
    assert vote_and_rank(palate, token) == ["long", "short"]

    fork = family(web.pid)[1]
    assert b"serve" in Path(f"/proc/{fork}/cmdline").read_bytes()
    os.kill(fork, signal.SIGKILL)
    other_token = palate.json("adduser", "other@example.org", "--token")["token"]
    assert vote_and_rank(palate, other_token) == ["long", "short"]

    successor = family(web.pid)[1]
    web.terminate()
    assert web.wait(60) == 0
    assert wait_until(lambda: is_gone(successor))


def test_a_failure_is_one_plain_message(palate):
    done = palate.run("adduser", "nobody", "--json", check=False)
    assert (done.returncode, done.stdout, done.stderr) == (1, "", "palate: 'nobody' is not an email address.\n")


def test_the_web_process_starts_without_the_slow_libraries():
    script = "import palate.wsgi, palate.urls, sys; print({'choix', 'sklearn'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", script], cwd=ROOT, text=True) == "set()\n"
