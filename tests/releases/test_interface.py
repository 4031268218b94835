"""Programs written against a release keep working."""

import pytest
from django.utils.module_loading import import_string

from jobs import registry
from tests.releases.comparing import find_breaks, outline_api
from tests.releases.interface import describe_interface, find_analysis_parts
from tests.releases.python_calls import describe_python_calls
from tests.releases.records import read_record

# Fits end a little apart on another processor. This allows 0.01 in a chance, and about a point in a rating.
TOLERANCE = 0.01


@pytest.fixture(scope="module")
def interface():
    return describe_interface()


@pytest.mark.parametrize("part", ["routes", "commands", "settings", "stored_names"])
def test_the_interface_has_only_grown(release, interface, part):
    assert find_breaks(read_record(release, "interface")[part], interface[part]) == []


def test_the_api_takes_and_gives_all_that_it_did(release, interface):
    recorded = read_record(release, "interface")["openapi"]
    assert find_breaks(outline_api(recorded), outline_api(interface["openapi"])) == []


def test_the_documented_python_calls_take_and_give_what_they_did(release):
    recorded = read_record(release, "python_calls")
    assert find_breaks(recorded, describe_python_calls(release), tolerance=TOLERANCE) == []


def test_every_job_handler_and_analysis_part_resolves():
    """They are dotted strings, which neither import-linter nor mypy can see."""
    handlers = [kind.handler for kind in registry.kinds.values()]
    parts = list(find_analysis_parts().values())
    assert handlers
    assert parts
    for path in handlers + parts:
        assert callable(import_string(path)), path
