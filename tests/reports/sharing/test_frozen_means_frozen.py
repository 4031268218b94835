"""No event moves a figure of a frozen report, for any reader. To try another, write a function under `@event`."""

import re
from collections import Counter
from types import SimpleNamespace

import pytest

from accounts.leavers import anonymise
from accounts.models import Group, Person
from exchange.importing.linking import link_voter
from exchange.importing.storing.undoing import undo_import
from reports.team.excluding import exclude_voter, include_voter
from scenes.making import MODELS, make_person, next_ballot, run_jobs, signed_in, vote_for
from studies.contestants import save_as, set_retired
from studies.lifecycle import close_study
from studies.live.endpoints import save_endpoint
from studies.models import Endpoint, Study
from tests.rankings.scenes import add_votes, sheets
from tests.reports.sharing.scenes import freeze, import_votes
from voting.ballots.casting import cast_vote, get_ballot, undo_vote
from voting.models import Vote

FIGURE = re.compile("|".join([*MODELS, "Imported-model", "Renamed", r"\d+(?:[.,]\d+)*"]))
LEAVER = re.compile(r"Former colleague \d+")
END_OF_LINE = re.compile(r"</(?:p|tr|li|h\d|svg)>")
HIDDEN = "Hidden"
EVENTS = []


def event(action):
    """Events happen in the order written, each on top of those before it."""
    EVENTS.append(action)
    return action


@event
def a_vote_in_the_record_is_undone(scene):
    last = scene.blind.voters.get().votes.latest("pk")
    # As if it had been undone in time: reading a report that includes a vote settles it.
    Vote.objects.filter(pk=last.pk).update(retracted_at=last.cast_at)


@event
def later_votes_come_in_and_one_is_undone(scene):
    vote_for(scene.blind, scene.study, MODELS[::-1], times=2)
    vote_for(scene.manager, scene.study, MODELS[::-1], times=2)
    ballot = next_ballot(scene.manager, scene.study)
    cast_vote(ballot, "left")
    undo_vote(get_ballot(scene.manager, ballot.pk))


@event
def an_imported_voter_is_linked(scene):
    link_voter(scene.study.voters.get(name="Ines"), scene.silent, by=scene.admin)


@event
def one_voter_is_excluded_and_another_included(scene):
    exclude_voter(scene.sales[0].voters.get(), reason="Away", by=scene.admin)
    include_voter(scene.study.voters.get(name="Ivo"), by=scene.admin)


@event
def the_import_is_undone(scene):
    undo_import(scene.batch, by=scene.admin)


@event
def things_are_renamed_and_a_model_is_retired(scene):
    Study.objects.update(name="Renamed", target_votes=3)
    scene.study.topics.update(name="Renamed")
    save_as(scene.study.contestants.get(name=MODELS[1]), "Renamed")
    set_retired(scene.study.contestants.get(name=MODELS[2]), True)


@event
def an_endpoint_moves_and_prices_change(scene):
    scene.endpoint.base_url = "http://moved.invalid/v1"
    save_endpoint(scene.endpoint, by=scene.admin)
    scene.study.contestants.update(input_price=9, output_price=9)


@event
def people_join_change_group_and_leave(scene):
    make_person("newcomer", group=scene.sales[0].group)
    Person.objects.filter(pk=scene.silent.pk).update(group=scene.sales[0].group)
    anonymise(scene.sales[1], by=scene.admin)


@event
def the_study_closes(scene):
    close_study(scene.study, by=scene.admin)


@pytest.fixture
def scene(study, admin, manager):
    """The admin sees everything, the manager one group, and the member has votes that are still blind."""
    group = Group.objects.create(name="Sales")
    manager.managed_groups.add(group)
    endpoint = Endpoint.objects.create(name="Server", base_url="http://first.invalid/v1")
    study.contestants.update(endpoint=endpoint)
    study.prompts.update(topic=study.topics.create(name="Letters"))
    sales = [make_person(name, group=group) for name in ("sam", "sue")]
    for person in sales:
        add_votes(study, person, MODELS, count=24)
    add_votes(study, make_person("otto"), MODELS[::-1], count=24)
    batch = import_votes(study, ["Ines", "Ivo"], ["Imported-model", *MODELS])
    exclude_voter(study.voters.get(name="Ivo"), reason="Away", by=admin)
    blind = make_person("blind", "manager")
    vote_for(blind, study, MODELS, times=7)
    silent = make_person("silent")
    people = {"admin": admin, "manager": manager, "blind": blind, "silent": silent, "sales": sales}
    return SimpleNamespace(study=study, endpoint=endpoint, batch=batch, **people)


def figures_in(text):
    return tuple(FIGURE.findall(LEAVER.sub("", text)))


def read_html(reader, path):
    reply = signed_in(reader).get(f"/studies/demo/{path}")
    assert reply.status_code == 200, path
    report = reply.text[reply.text.rindex("<h1>") : reply.text.index("</main>")]
    with_lines = re.sub(r'<polyline[^>]*points="([^"]*)"/>', r"\1", report)
    return [figures_in(re.sub("<[^>]+>", " ", line)) for line in END_OF_LINE.split(with_lines)]


def read_workbook(reader, path):
    """A cell at a time, under its row's first figure, since a blind reader gets some columns hidden."""
    lines = []
    for name, (headings, *rows) in sheets(reader, path).items():
        for row in rows:
            cells = zip(headings, row, strict=True)
            shown = [(heading, figures_in(str(cell))) for heading, cell in cells if cell != HIDDEN]
            lines += [(name, figures_in(str(row[0])), heading, figures) for heading, figures in shown if figures]
    return lines


def read_figures(reader, record):
    """Each line's numbers and model names, by the form that it stands in."""
    forms = {
        "page": read_html(reader, record),
        "file": read_html(reader, f"{record}report.html"),
        "workbook": read_workbook(reader, f"{record}report.xlsx"),
    }
    return Counter((form, line) for form, lines in forms.items() for line in lines if line)


def test_no_event_moves_a_figure_of_a_frozen_report_for_any_reader(scene, monkeypatch):
    monkeypatch.setattr("reports.sharing.views.DOWNLOADS_A_MINUTE", 1000)
    study = scene.study
    freeze(scene.admin, study)  # So that the next one says what has changed.
    vote_for(scene.blind, study, MODELS, times=1)
    team = freeze(scene.admin, study)
    own = freeze(scene.blind, study, f"people/{scene.blind.voters.get().pk}")
    imported = freeze(scene.admin, study, f"people/{study.voters.get(name='Ines').pk}")
    whole = {record: read_figures(scene.admin, record) for record in (team, own, imported)}
    readings = [(scene.admin, team), (scene.admin, imported), (scene.manager, team), (scene.silent, team)]
    readings += [(scene.blind, team), (scene.blind, own)]
    first = {reading: read_figures(*reading) for reading in readings}
    assert all(figures.total() > 40 for figures in first.values())

    for action in EVENTS:
        action(scene)
        run_jobs()
        for reader, record in readings:
            figures = read_figures(reader, record)
            where = f"{reader} reads {record} after {action.__name__}"
            new = list(figures - whole[record])
            lost = list(first[reader, record] - figures)
            assert (new, lost) == ([], []), where

    assert read_figures(scene.blind, team) == whole[team] != first[scene.blind, team]
    assert read_figures(scene.blind, own) == whole[own] != first[scene.blind, own]
