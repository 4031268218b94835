"""The comparisons fail on a loss, and pass on an addition. Each case changes a copy of a real record."""

from copy import deepcopy
from functools import cache

import pytest

from tests.releases.comparing import find_breaks, find_lost_values, outline_api
from tests.releases.records import RELEASES, read_record

GONE = object()
TEAM = ["replies", "admin: /api/v1/studies/simulated/rankings/team"]
SCHEMAS = ["components", "schemas"]


@cache
def read_first(name):
    return read_record(RELEASES[0], name)


def change(record, path, value):
    *parents, key = path
    changed = deepcopy(record)
    place = changed
    for parent in parents:
        place = place[parent]
    if value is GONE:
        del place[key]
    else:
        place[key] = value
    return changed


@pytest.mark.parametrize(
    ("name", "path", "value", "is_break"),
    [
        ("interface", ["commands", "backup", "--without-secret"], GONE, True),
        ("interface", ["commands", "backup", "--to"], {"required": True}, True),
        ("interface", ["commands", "backup", "--to"], {"required": False}, False),
        ("interface", ["commands", "rank", "--predict", "required"], True, True),
        ("interface", ["commands", "export", "--study", "required"], False, False),
        ("interface", ["commands", "export", "--format", "choices", "xlsx"], GONE, True),
        ("interface", ["routes", "studies/<slug:>/vote/"], GONE, True),
        ("interface", ["settings", "default", "variables", "PALATE_RETENTION_DAYS"], GONE, True),
        ("interface", ["stored_names", "job_kinds", "rankings.freeze"], GONE, True),
        ("python_calls", ["signatures", "fit_pooled", "excluded"], GONE, True),
        ("python_calls", ["signatures", "fit_pooled", "seed"], {"required": True}, True),
        ("visit", [*TEAM, "ranking", 0, "p_best"], GONE, True),
        ("visit", [*TEAM, "ranking", 0, "rating"], 1.5, True),
        ("visit", [*TEAM, "ranking", 0], GONE, True),
        ("visit", [*TEAM, "ranking", 0, "colour"], "blue", False),
        ("visit", ["frozen_reports", "team_report", "page"], {}, True),
    ],
)
def test_only_a_loss_or_a_new_demand_is_a_break(name, path, value, is_break):
    part, *rest = path
    recorded = read_first(name)[part]
    assert bool(find_breaks(recorded, change(recorded, rest, value))) == is_break


@pytest.mark.parametrize(
    ("path", "value", "is_break"),
    [
        (["paths", "/api/v1/me/export"], GONE, True),
        (["paths", "/api/v1/me/export", "get", "operationId"], "moved", True),
        ([*SCHEMAS, "EntryOut", "properties", "p_best"], GONE, True),
        ([*SCHEMAS, "EntryOut", "properties", "p_best"], {"type": "string"}, True),
        ([*SCHEMAS, "EntryOut", "required"], [], True),
        ([*SCHEMAS, "EntryOut", "properties", "colour"], {"type": "string"}, False),
        ([*SCHEMAS, "VoteIn", "properties", "comment"], GONE, True),
        ([*SCHEMAS, "VoteIn", "required"], ["choice", "comment"], True),
        ([*SCHEMAS, "VoteIn", "required"], [], False),
    ],
)
def test_the_api_may_gain_but_not_lose_or_demand(path, value, is_break):
    recorded = read_first("interface")["openapi"]
    assert bool(find_breaks(outline_api(recorded), outline_api(change(recorded, path, value)))) == is_break


def test_a_lost_row_or_column_is_a_break_and_a_renamed_column_is_none():
    studies = read_first("visit")["tables"]["studies_study"]
    recorded = {"studies_study": studies}
    without_row = change(recorded, ["studies_study", "name", "1"], GONE)
    assert find_lost_values(recorded, without_row) == ["studies_study.name/1 is gone"]
    without_column = change(recorded, ["studies_study", "name"], GONE)
    assert find_lost_values(recorded, without_column) == ["studies_study.name is gone"]
    renamed = change(without_column, ["studies_study", "title"], studies["name"])
    assert find_lost_values(recorded, renamed) == []
