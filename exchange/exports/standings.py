"""The newest rankings as rows: the team's, then those of each person whose report the reader may open."""

from collections.abc import Iterator

from exchange.exports.tables import Row, Table, voter_name
from rankings.boards import Board, Results
from rankings.wording import verdict_on
from voting.visibility import Exporter

COLUMNS = (
    *("scope", "voter", "rank", "model", "rating", "low", "high", "p_best", "votes", "bradley_terry", "elo"),
    *("comparable", "good_enough"),
)


def rankings_table(exporter: Exporter) -> Table:
    return Table("rankings", COLUMNS, _rows(exporter))


def _rows(exporter: Exporter) -> Iterator[Row]:
    results = Results(exporter.study)
    yield from _board_rows(results.team(), "team", None, is_blind=exporter.is_blind)
    for pk, voter in exporter.readable_voters.items():
        if pk != voter.pk:  # Linked to a member, in whose ranking its votes are.
            continue
        board = results.of(voter)
        if board.votes:
            yield from _board_rows(board, "person", voter_name(voter), is_blind=exporter.is_blind)


def _board_rows(board: Board, scope: str, voter: str | None, *, is_blind: bool) -> Iterator[Row]:
    bradley_terry = {entry.contestant: entry.bradley_terry for entry in board.classic}
    elo = {entry.contestant: entry.elo for entry in board.classic}
    good_enough = verdict_on(board, whose="the").good_enough
    for rank, entry in enumerate(board.ranking, start=1):
        yield {
            "scope": scope,
            "voter": voter,
            "rank": rank,
            "model": entry.contestant.name,
            "rating": entry.rating,
            "low": entry.low,
            "high": entry.high,
            "p_best": entry.p_best,
            "votes": None if is_blind else entry.votes,
            "bradley_terry": bradley_terry.get(entry.contestant),
            "elo": elo.get(entry.contestant),
            "comparable": not entry.group,
            "good_enough": entry.contestant.name in good_enough,
        }
