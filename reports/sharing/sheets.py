"""A report as tables of plain values."""

from collections.abc import Iterator
from functools import partial
from itertools import combinations

from rankings.boards import Board, Context, Entry
from rankings.models import FrozenReport
from reports.sharing.decision_sheets import decision_sheets
from reports.sharing.documents import Document
from reports.sharing.workbook import RANGE, Cells, Sheet
from reports.team.head_to_head import Matchups
from reports.team.heat_map import heat_rows
from reports.team.participation import participants
from voting.models import Choice

RANKING = ("Model", "Rating", *RANGE, "Chance of best", "Best rank", "Worst rank", "Votes", "Note")
CHOICES = dict(Choice.choices)


def sheets_of(document: Document) -> Iterator[Sheet]:
    context, results, voter = document.context(), document.results, document.voter
    board = context["board"]
    cells = partial(_entry, is_blind=document.viewer.is_blind, is_split=board.is_split)
    yield Sheet("Summary", (document.title, results.study.name), _summary(document, context))
    yield Sheet("Ranking", RANKING, map(cells, board.ranking))
    yield Sheet("Style set aside", RANKING, map(cells, board.style_controlled))
    topics = results.topic_rankings(results.person_part(voter, "topics") if voter else results.team_part("topics"))
    yield Sheet(
        "Topics", ("Topic", *RANKING), [(each.topic, *cells(entry)) for each in topics for entry in each.ranking]
    )
    yield Sheet("Classic figures", ("Model", "Bradley-Terry", "Elo", "Comparable within set"), _classic(board))
    if voter:
        yield Sheet("The team", RANKING, map(cells, results.team().ranking))
    else:
        yield from decision_sheets(context["decision"])
        yield _head_to_head(document)
    if document.shows_people:
        yield from _people(document, context["taking_part"])
    if changes := context["changes"]:
        columns = ("Model", "Place", "Place before", "Change in points", "Beyond its earlier range")
        moves = changes["moves"]
        rows = [(m.now.contestant, m.place, m.earlier_place, m.before and m.points, m.is_clear) for m in moves]
        yield Sheet("Changes", columns, rows)
    if document.record:
        yield Sheet("Votes", ("Ballot id", "Voter", "Model A", "Model B", "Choice", "Used"), _votes(document))


def _summary(document: Document, context: Context) -> Iterator[Cells]:
    yield "Frozen" if document.record else "Downloaded", f"{document.date:%Y-%m-%d %H:%M %Z}"
    if document.results.study.is_example:
        yield "Note", "This is the example study, whose colleagues and answers are simulated."
    yield "Result", context["verdict"].sentence if "verdict" in context else "There are no votes yet."
    yield "Votes used", context["board"].votes
    yield from (("Taste", words) for words in context.get("taste", ()))
    if document.voter:
        yield "Differs from the team", context["board"].differs
        yield "Excluded from the team’s result", context["board"].excluded
        return
    if decision := context["decision"]:
        yield "Decision", f"{decision['advice'].headline} {decision['advice'].reason}"
    yield "People", context["board"].people
    yield "People excluded", context["left_out"]["count"]
    if document.record:
        yield "Votes excluded", document.record.counts["excluded"]
    if agreement := context.get("taking_part", {}).get("agreement"):
        yield "Agreement on shared pairs, in %", agreement["percent"]
    if document.viewer.is_blind:
        yield "Note", "Head to head leaves out your own votes until their models are revealed."


def _entry(entry: Entry, *, is_blind: bool, is_split: bool) -> Cells:
    votes = "Hidden" if is_blind else entry.votes  # The counts would say which models the reader's ballots held.
    note = "Never met the others, so not comparable" if entry.group else "Retired" * bool(entry.contestant.retired_at)
    ratings = map(round, (entry.rating, entry.low, entry.high))
    return entry.contestant, *ratings, None if is_split else entry.p_best, entry.rank_low, entry.rank_high, votes, note


def _classic(board: Board) -> Iterator[Cells]:
    for number, group in enumerate(board.classic_groups, 1):
        yield from ((entry.contestant, round(entry.bradley_terry), round(entry.elo), number) for entry in group)


def _head_to_head(document: Document) -> Sheet:
    matchups = Matchups(document.results, document.viewer)
    rows = [
        (model, other, record.wins, record.losses, record.ties, record.both_bad, record.is_clear)
        for model, other in combinations([] if matchups.is_withheld else matchups.models, 2)
        if (record := matchups.record(model, other)).votes
    ]
    return Sheet("Head to head", ("Model", "Against", "Won", "Lost", "Equally good", "Both bad", "Clear"), rows)


def _people(document: Document, taking_part: Context) -> Iterator[Sheet]:
    columns, team, people = heat_rows(document.results, document.viewer)
    yield Sheet(
        "Heat map",
        ("Person", "Group", "Votes", "Differs from the team", *(model for _, model in columns)),
        [
            (row.name, row.group, row.votes, row.differs, *(row.ratings[at] for at, _ in columns))
            for row in ([team, *people] if team else [])
        ],
    )
    yield Sheet(
        "Participation",
        ("Person", "Group", "Votes", "Reached the goal", "Excluded", "Flags"),
        [
            (row.name, row.group, row.votes, row.votes >= taking_part["target"], row.is_excluded, "; ".join(row.flags))
            for row in participants(document.results, document.viewer)
        ],
    )
    rows = [
        (kind, *row, row in coverage["lacking"])
        for kind, coverage in (("Model", taking_part["models"]), ("Topic", taking_part["topics"]))
        for row in coverage.get("rows", ())
    ]
    yield Sheet("Coverage", ("Kind", "Name", "Votes", "Lacks votes"), rows)


def _votes(document: Document) -> Iterator[Cells]:
    """Those of the people whom the reader may see, as in the export of votes."""
    viewer, models = document.viewer, document.results.contestants
    assert document.record
    ledger = FrozenReport.objects.values_list("ledger", flat=True).get(pk=document.record.pk)
    for key, voter, left, right, choice, is_used in ledger:
        if viewer.reads(voter):
            is_hidden = not viewer.sees_models_in_ledger(voter, key)
            names = ("Hidden",) * 2 if is_hidden else (models.get(str(left)), models.get(str(right)))
            yield key, viewer.name(voter), *names, CHOICES[choice], is_used
