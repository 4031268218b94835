"""Palate's own exports: which hold only results, and what the others leave behind in the study that they came from."""

from collections.abc import Iterator, Sequence

from exchange.readers.cells.headings import heading_key
from exchange.readers.cells.values import cell_text
from exchange.readers.problems import Notice
from exchange.readers.records import Bundle
from exchange.readers.table import Row, Table

# Each is known by columns that every release has written, spelt as by `heading_key`.
_RANKINGS = {"scope", "voter", "rank", "model", "rating", "low", "high", "pbest"}
_WIN_RATES = {"model", "wins", "ties", "losses", "winrate", "low", "high", "baseline"}
_VOTES = {"ballotid", "source"}
_ANSWERS = {"promptid", "model", "answer", "status", "inputtokens", "outputtokens", "latencyms", "cost"}
_PROMPTS = {"reference", "tools", "files", "retired"}  # Release 0.1 had none of these.
_REPORT_LABELS = {"Result", "Votes used"}  # Down the first column of a report's first sheet.

_MODEL_SETTINGS = "each model’s endpoint, settings and prices, and whether it is retired"
_PROFILES = "the profile of a prompted variant"
_LEFT_BY_VOTES = (
    "people’s accounts, so every voter arrives as an imported one",
    "the texts of private tasks, and how long each vote took",
    "topics that Palate found by itself, which it finds afresh",
    _MODEL_SETTINGS,
    _PROFILES,
)
_LEFT_BY_ANSWERS = ("token counts", _MODEL_SETTINGS, _PROFILES)
_PROFILES_LOST = (
    "the judges’ verdicts travel, but a prompted variant’s profile does not. "
    "Its win rate here is the mean over every dimension, so name a dimension to see the figure that it had."
)


def holds_own_votes(table: Table) -> bool:
    return _headings(table) >= _VOTES


def holds_own_prompts(table: Table) -> bool:
    """Battles and pairs come without their empty columns from a sheet, and are known by their ballots."""
    headings = _headings(table)
    return headings >= _PROMPTS or headings >= {*_VOTES, "retired"}


def holds_own_answers(table: Table) -> bool:
    return _headings(table) >= _ANSWERS


def without_report_figures(tables: Sequence[Table]) -> Sequence[Table]:
    """Of a report's workbook, only the sheet of votes, which a frozen one has. Of any other file, every table."""
    if not _is_report(tables):
        return tables
    return [_marking_exclusions(table) for table in tables if table.sheet == "Votes"]


def _marking_exclusions(votes: Table) -> Table:
    """In the columns of an export of votes. A record says whether it used a vote, which is the reverse."""
    if votes.columns[-1:] != ["Used"]:
        return votes

    def rows() -> Iterator[Row]:
        for number, (*cells, is_used) in votes.rows():
            yield number, [*cells, "person", cell_text(is_used) == "No"]

    marked = Table(votes.name, votes.format, [*votes.columns[:-1], "source", "excluded"], rows)
    marked.continue_from(votes)
    return marked


def _is_report(tables: Sequence[Table]) -> bool:
    if not tables or tables[0].sheet != "Summary":
        return False
    return set(map(cell_text, tables[0].sampled(0))) >= _REPORT_LABELS


def note_on_report(file_name: str) -> Notice:
    return Notice(f"{file_name}: left out, because it is a report, which Palate works out from votes.")


def note_on_results(table: Table) -> Notice | None:
    """Why the table cannot be imported, if it holds figures that Palate worked out."""
    columns = _headings(table)
    if columns >= _RANKINGS:
        return Notice(f"{table.title}: left out, because it holds rankings, which Palate works out from votes.")
    if columns >= _WIN_RATES:
        return Notice(f"{table.title}: left out, because it holds win rates, which Palate works out from votes.")
    return None


def list_left_behind(table: Table) -> list[str]:
    """Empty unless Palate wrote the table."""
    if holds_own_votes(table):
        return list(_LEFT_BY_VOTES)
    if holds_own_answers(table):
        return list(_LEFT_BY_ANSWERS)
    return []


def warn_of_lost_profiles(table: Table, found: Bundle) -> None:
    """Only verdicts on a dimension give a win rate that depends on a profile."""
    if holds_own_votes(table) and any(vote.by_judge and vote.dimension for vote in found.votes):
        table.warn(_PROFILES_LOST)


def _headings(table: Table) -> set[str]:
    return set(map(heading_key, table.columns))
