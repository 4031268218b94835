"""The children are stand-ins that end when the test lets them. `test_stored.py` runs a real one."""

import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from types import SimpleNamespace

import pytest

from jobs import isolation
from jobs.isolation import CHILDREN, compute
from scenes.services import wait_until


def count() -> int:
    return 0


@pytest.fixture
def children(monkeypatch):
    state = SimpleNamespace(running=[], most=0, may_end=threading.Event())

    @contextmanager
    def start(command, **options):
        state.running.append(command)
        state.most = max(state.most, len(state.running))
        state.may_end.wait(60)
        yield SimpleNamespace(stdout=SimpleNamespace(read=lambda: b"5"), wait=lambda: 0)
        state.running.pop()

    monkeypatch.setattr(isolation, "subprocess", SimpleNamespace(Popen=start, PIPE=None))
    monkeypatch.setattr(isolation, "in_worker", lambda: True)
    monkeypatch.setattr(isolation, "release_connection", lambda: None)
    return state


def test_a_backlog_of_24_takes_turns_and_does_not_hold_up_what_a_person_waits_for(children):
    with ThreadPoolExecutor(25) as pool:
        work = [pool.submit(compute, count) for _ in range(24)]
        wait_until(lambda: len(children.running) >= CHILDREN)
        work.append(pool.submit(compute, count, awaited=True))
        wait_until(lambda: len(children.running) > CHILDREN)
        children.may_end.set()
    assert [each.result() for each in work] == [5] * 25
    assert children.most == CHILDREN + 1
