"""The child is the real one, with its PDF reader swapped for a few lines that misbehave."""

import sys

import pytest

from studies.files.reading import isolation, limits
from studies.files.reading.kinds import Kind
from studies.files.reading.results import UnreadableFile
from studies.files.reading.uploads import read_upload

PDF = b"%PDF-1.4\n" + b"secret " * 50_000  # More than a pipe holds.
CHILD = """
import os, sys, time
from studies.files.reading import child
from studies.files.reading.results import ReadFile
def read(data):
    {}
child.READERS["pdf"] = "__main__:read"
child._main(*sys.argv[1:])
"""
only_linux = pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces this limit")


@pytest.fixture
def reader_does(monkeypatch):
    return lambda line: monkeypatch.setattr(isolation, "COMMAND", [sys.executable, "-c", CHILD.format(line)])


def test_a_crash_is_a_refusal(reader_does):
    reader_does("os.abort()")
    with pytest.raises(UnreadableFile, match=r"a\.pdf could not be read: it is damaged, or needs more memory"):
        read_upload("a.pdf", PDF)


def test_a_child_that_dies_before_it_has_the_file_is_a_refusal(monkeypatch):
    monkeypatch.setattr(isolation, "COMMAND", [sys.executable, "-c", "pass"])
    with pytest.raises(UnreadableFile, match="could not be read"):
        read_upload("a.pdf", PDF)


def test_a_hang_is_stopped(reader_does, monkeypatch):
    reader_does("time.sleep(600)")
    monkeypatch.setattr(limits, "SECONDS", 0.1)
    with pytest.raises(UnreadableFile, match="seconds to read"):
        read_upload("a.pdf", PDF)


@only_linux
def test_memory_is_limited(reader_does):
    reader_does(f"bytearray({limits.MEMORY_MB} * 2**20); return ReadFile('read')")
    with pytest.raises(UnreadableFile, match="needs more memory"):
        read_upload("a.pdf", PDF)


def test_nothing_that_a_library_says_gets_out(reader_does, capfd):
    reader_does("print(data, flush=True); print(data, file=sys.stderr); raise ValueError(data)")
    with pytest.raises(UnreadableFile, match="may be damaged") as refusal:
        read_upload("a.pdf", PDF)
    assert "secret" not in str(refusal.value) + "".join(capfd.readouterr())


def test_the_child_has_no_keys_no_name_and_no_django(reader_does, monkeypatch):
    monkeypatch.setenv("PROVIDER_KEY", "planted")
    reader_does("return ReadFile(str([os.environ, sys.argv, 'django' in sys.modules]))")
    seen = read_upload("planted.pdf", PDF).text
    assert "planted" not in seen
    assert seen.endswith("False]")


def test_the_child_ends_when_its_parent_has_gone(reader_does):
    reader_does("time.sleep(600)")
    with isolation.start_child(Kind.PDF, 0) as child:
        child.stdin.close()
        assert child.wait(timeout=60) == 1
