"""Stored results come back in their types, with nothing lost on the way."""

import json
import sqlite3
from contextlib import closing

import pytest
from pydantic import ValidationError

from jobs.isolation import compute
from rankings.boards import Results
from rankings.models import Analysis
from rankings.part_registry import declare_part, list_parts
from rankings.parts import DIFFERING, HEAT_MAP
from rankings.stats.figures import Classic
from rankings.stats.plain import to_plain
from rankings.stored import (
    FrozenContent,
    LedgerRow,
    PersonStanding,
    TeamStanding,
    VoteCounts,
    read_slice,
    read_stored,
)
from scenes.making import MODELS, run_jobs, vote_for
from tests.releases.comparing import find_breaks
from tests.releases.records import RELEASES, unpack

TYPE_BY_COLUMN = {
    ("rankings_snapshot", "team"): TeamStanding,
    ("rankings_standing", "result"): PersonStanding,
    ("rankings_standing", "classic"): Classic,
    ("rankings_frozenreport", "content"): FrozenContent,
    ("rankings_frozenreport", "counts"): VoteCounts,
    ("rankings_frozenreport", "ledger"): list[LedgerRow],
    ("rankings_frozenstanding", "result"): PersonStanding,
    ("rankings_frozenstanding", "classic"): Classic,
}


@pytest.fixture(params=RELEASES, ids=lambda folder: folder.name)
def read_column(request, tmp_path):
    """Gives the JSON in one column of a release's database."""
    path = tmp_path / "released.sqlite3"
    path.write_bytes(unpack(request.param, "database.sqlite3"))

    def read(table, column):
        with closing(sqlite3.connect(path)) as database:
            rows = database.execute(f"SELECT {column} FROM {table}").fetchall()
        assert rows, table
        return [json.loads(text) for (text,) in rows]

    return read


def check_nothing_is_lost(stored, typed):
    assert find_breaks(stored, to_plain(typed)) == []


def test_a_releases_boards_slices_and_frozen_reports_are_read_whole(read_column):
    for (table, column), kind in TYPE_BY_COLUMN.items():
        for stored in read_column(table, column):
            check_nothing_is_lost(stored, read_stored(kind, stored))
    for stored in read_column("rankings_slice", "result"):
        check_nothing_is_lost(stored, read_slice(stored))


def test_a_releases_parts_are_read_whole(read_column):
    frozen = [content["parts"] for content in read_column("rankings_frozenreport", "content")]
    of_teams = read_column("rankings_analysis", "parts") + frozen
    of_people = read_column("rankings_profile", "parts") + read_column("rankings_frozenstanding", "parts")
    team_types = {part.key: part.team for part in list_parts()}
    person_types = {part.key: part.person for part in list_parts()}
    for rows, types in [(of_teams, team_types), (of_people, person_types)]:
        for parts in rows:
            for key, stored in parts.items():
                if stored is not None:
                    check_nothing_is_lost(stored, read_stored(types[key], stored))


def test_a_damaged_part_names_its_field_and_spoils_no_other(study, member):
    vote_for(member, study, MODELS, times=3)
    run_jobs()
    analysis = Analysis.objects.get()
    del analysis.parts["heat_map"]["models"]
    analysis.save()
    results = Results(study)
    assert results.team_part(DIFFERING).differ == 0
    with pytest.raises(ValidationError, match="models"):
        results.team_part(HEAT_MAP)


def test_a_parts_key_cannot_be_taken_twice():
    with pytest.raises(ValueError, match="heat_map"):
        declare_part("heat_map", finder=HEAT_MAP.finder, team=int, person=int)
    assert HEAT_MAP in list_parts()


def number_votes(key: str) -> dict[int, LedgerRow]:
    return {7: LedgerRow(key, voter=1, left=2, right=3, choice="tie", is_used=True)}


def test_what_a_child_process_returns_keeps_its_types(monkeypatch, pytestconfig):
    monkeypatch.setattr("jobs.isolation.in_worker", lambda: True)
    monkeypatch.setattr("jobs.isolation.release_connection", lambda: None)
    monkeypatch.setenv("PYTHONPATH", str(pytestconfig.rootpath))
    found = compute(number_votes, "clé")
    assert found == number_votes("clé")
    assert found[7].is_used
