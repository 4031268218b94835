"""Things a test may need that a fresh machine lacks. CI sets PALATE_TEST_ALL, and then a missing program fails."""

import os
import shutil
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parent.parent
RUN_ALL = bool(os.environ.get("PALATE_TEST_ALL"))


def missing(reason):
    if RUN_ALL:
        pytest.fail(reason)
    pytest.skip(reason)


def public_data(name):
    """A file or folder of the public data sets. They are not part of this repository, so even CI may lack them."""
    named = os.environ.get("PALATE_TEST_DATA")
    folder = Path(named or ROOT.parent / "shared" / "data")
    if not (named or folder.exists()):
        pytest.skip("the public data sets are not here; PALATE_TEST_DATA names their folder")
    path = folder / name
    if not path.exists():
        missing(f"the public data sets lack {name}")
    return path


def program(*names):
    for name in names:
        if path := shutil.which(name):
            return path
    missing(f"{names[0]} is not on PATH")


def node_package(name):
    """The folder of an npm package that .ci/run installs."""
    path = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache")) / "palate" / "node" / "node_modules" / name
    if not path.exists():
        missing(f"the npm package {name} is not installed; .ci/run shows how")
    return path
