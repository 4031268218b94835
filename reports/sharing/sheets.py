"""A report as tables of plain values."""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import combinations

from rankings.boards import Board, Context, Entry
from rankings.models import FrozenReport
from rankings.parts import TOPICS
from reports.sharing.changes import Changes
from reports.sharing.decision_sheets import decision_sheets
from reports.sharing.documents import Document
from reports.sharing.records import read_ledger
from reports.sharing.workbook import RANGE, Cells, Sheet
from reports.team.head_to_head import Matchups
from reports.team.heat_map import heat_rows
from reports.team.participation import participants
from reports.team.topics import visible_topic_rankings
from voting.models import Choice
from voting.withholding import TEAM_KEPT_BACK

RANKING = ("Model", "Rating", *RANGE, "Chance of best", "Best rank", "Worst rank", "Votes", "Note")
CHOICES = dict(Choice.choices)


def sheets_of(document: Document) -> Iterator[Sheet]:
    context = document.context()
    results = document.results
    voter = document.voter
    board = context["board"]
    cells = partial(_entry, is_blind=document.viewer.is_blind, is_split=board.is_split)
    yield Sheet("Summary", (document.title, results.study.name), _summary(document, context))
    yield Sheet("Ranking", RANKING, map(cells, board.ranking))
    yield Sheet("Style set aside", RANKING, map(cells, board.style_controlled))
    yield Sheet("Topics", ("Topic", *RANKING), _topics(document, cells))
    yield Sheet("Classic figures", ("Model", "Bradley-Terry", "Elo", "Comparable within set"), _classic(board))
    if "predicted" in context:
        yield Sheet("Predicted ranking", RANKING, map(cells, context["predicted"].ranking))
    if voter:
        yield Sheet("The team", RANKING, map(cells, results.team().ranking))
    else:
        yield from decision_sheets(context["decision"])
        if not document.withholds_counts:
            yield _head_to_head(document)
    if document.shows_people:
        yield _heat_map(document)
        yield _participation(document)
        yield _coverage(context["taking_part"])
    if context["changes"]:
        yield _changes(context["changes"])
    if document.record:
        yield Sheet(
            "Votes", ("Ballot id", "Voter", "Model A", "Model B", "Choice", "Used"), _votes(document, document.record)
        )


def _summary(document: Document, context: Context) -> Iterator[Cells]:
    yield "Frozen" if document.record else "Downloaded", f"{document.date:%Y-%m-%d %H:%M %Z}"
    if document.results.study.is_example:
        yield "Note", "This is the example study, whose colleagues and answers are simulated."
    yield "Result", _result(document, context)
    yield "Votes used", context["board"].votes
    if context["head_start"]:
        yield "Head start", context["head_start"]
    for words in context.get("taste", ()):
        yield "Taste", words
    if document.voter:
        yield "Differs from the team", context["board"].differs
        yield "Excluded from the team’s result", context["board"].excluded
        return
    if context["decision"]:
        advice = context["decision"].advice
        yield "Decision", f"{advice.headline} {advice.reason}"
    yield "People", context["board"].people
    yield "People excluded", context["left_out"]["count"]
    if document.record:
        yield "Votes excluded", document.record.vote_counts.excluded
    agreement = context["taking_part"]["agreement"] if document.shows_people else None
    if agreement:
        yield "Agreement on shared pairs, in %", agreement.percent
    if document.viewer.withholds_reports:
        yield "Note", "Everyone’s votes count in the totals. Those of people whose reports are private are not listed."
    if document.withholds_counts:
        yield "Note", "Head to head and the votes on each model are withheld until your votes’ models are revealed."
    elif document.viewer.is_blind:
        yield "Note", "Head to head leaves out your own votes until their models are revealed."


def _result(document: Document, context: Context) -> str:
    if not document.voter and document.results.is_team_kept_back:
        return TEAM_KEPT_BACK
    return context["verdict"].sentence if "verdict" in context else "There are no votes yet."


def _entry(entry: Entry, *, is_blind: bool, is_split: bool) -> Cells:
    ratings = [round(entry.rating), round(entry.low), round(entry.high)]
    p_best = None if is_split else entry.p_best
    votes = "Hidden" if is_blind else entry.votes  # The counts would say which models the reader's ballots held.
    return entry.contestant, *ratings, p_best, entry.rank_low, entry.rank_high, votes, _note(entry)


def _note(entry: Entry) -> str:
    if entry.group:
        return "Never met the others, so not comparable"
    return "Retired" if entry.contestant.retired_at else ""


def _topics(document: Document, cells: Callable[[Entry], Cells]) -> Iterator[Cells]:
    results = document.results
    if document.voter:
        rankings = results.shown_topic_rankings(results.person_part(document.voter, TOPICS))
    else:
        rankings, _ = visible_topic_rankings(results, document.viewer)
    for each in rankings:
        for entry in each.ranking:
            yield each.topic, *cells(entry)


def _classic(board: Board) -> Iterator[Cells]:
    for number, group in enumerate(board.classic_groups, 1):
        for entry in group:
            yield entry.contestant, round(entry.bradley_terry), round(entry.elo), number


def _head_to_head(document: Document) -> Sheet:
    matchups = Matchups(document.results, document.viewer)
    models = [] if matchups.is_withheld else matchups.models
    rows = []
    for model, other in combinations(models, 2):
        record = matchups.record(model, other)
        if record.votes:
            rows.append((model, other, record.wins, record.losses, record.ties, record.both_bad, record.is_clear))
    return Sheet("Head to head", ("Model", "Against", "Won", "Lost", "Equally good", "Both bad", "Clear"), rows)


def _heat_map(document: Document) -> Sheet:
    columns, team, people = heat_rows(document.results, document.viewer)
    models = [model for _, model in columns]
    shown = [team, *people] if team else []
    rows = []
    for row in shown:
        ratings = [row.ratings[at] for at, _ in columns]
        rows.append((row.name, row.group, row.votes, row.differs, *ratings, row.is_excluded))
    return Sheet("Heat map", ("Person", "Group", "Votes", "Differs from the team", *models, "Excluded"), rows)


def _participation(document: Document) -> Sheet:
    target = document.results.study.target_votes
    rows = [
        (row.name, row.group, row.votes, row.votes >= target, row.is_excluded, "; ".join(row.flags))
        for row in participants(document.results, document.viewer)
    ]
    return Sheet("Participation", ("Person", "Group", "Votes", "Reached the goal", "Excluded", "Flags"), rows)


def _coverage(taking_part: Context) -> Sheet:
    rows = []
    for kind, coverage in [("Model", taking_part["models"]), ("Topic", taking_part["topics"])]:
        if coverage:
            rows += [(kind, *row, row in coverage.lacking) for row in coverage.rows]
    return Sheet("Coverage", ("Kind", "Name", "Votes", "Lacks votes"), rows)


def _changes(changes: Changes) -> Sheet:
    rows = []
    for move in changes.moves:
        points = move.points if move.before else None
        rows.append((move.now.contestant, move.place, move.earlier_place, points, move.is_clear))
    return Sheet("Changes", ("Model", "Place", "Place before", "Change in points", "Beyond its earlier range"), rows)


def _votes(document: Document, record: FrozenReport) -> Iterator[Cells]:
    """Those of the people whom the reader may see, as in the export of votes."""
    viewer = document.viewer
    models = document.results.contestants
    for vote in read_ledger(record):
        if not viewer.reads(vote.voter):
            continue
        names: Cells = (models.get(str(vote.left)), models.get(str(vote.right)))
        if not viewer.sees_models_in_ledger(vote.voter, vote.key):
            names = ("Hidden", "Hidden")
        yield vote.key, viewer.name(vote.voter), *names, CHOICES[vote.choice], vote.is_used
