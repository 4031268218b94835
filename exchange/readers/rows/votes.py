"""One row to a vote, with a key by which a second import knows it."""

import hashlib
import re
from collections import Counter
from datetime import datetime

from exchange.readers.cells.headings import GROUP_HEADINGS, heading_key
from exchange.readers.cells.values import cell_text, to_name, to_reasons, to_text
from exchange.readers.columns.layout import Layout
from exchange.readers.options import Options
from exchange.readers.records import PromptRow, VoteRow
from exchange.readers.report import Role
from exchange.readers.rows.former import former_cells
from exchange.readers.rows.reader import Cells, RowReader
from exchange.readers.rows.times import as_in_keys
from exchange.readers.table import Table

_OF_ONE_VOTE = (
    Role.PROMPT,
    Role.PROMPT_ID,
    Role.MODEL_A,
    Role.MODEL_B,
    Role.ANSWER_A,
    Role.ANSWER_B,
    Role.WINNER,
    Role.TURN,
    Role.TIME,
    Role.DIMENSION,
)
_NUMBERS_ROWS = re.compile(r"(?:id|idx|index)$")


class VoteReader(RowReader):
    def __init__(self, table: Table, layout: Layout, options: Options) -> None:
        super().__init__(table, layout, options)
        self.occurrences: Counter[str] = Counter()
        self.digest_order = sorted(_identifying_columns(table, layout))
        self.order_without_group = [(name, index) for name, index in self.digest_order if name not in GROUP_HEADINGS]
        self.former_occurrences: Counter[str] = Counter()

    def vote(self, number: int, cells: Cells, prompt: PromptRow) -> VoteRow | None:
        models = self.models(cells)
        left, right = self.shown(cells, prompt, number)
        winner = self.winner(number, cells, *models)
        if winner is None:
            return None
        voter, by_judge = self.voter(cells)
        time = self.time(number, self.cell(cells, Role.TIME))
        ballot_id = to_name(self.cell(cells, Role.BALLOT_ID), "ballot id")
        key, former_key = (ballot_id, "") if ballot_id else self._keys(number, cells, voter, time)
        names_a_prompt = prompt.turns or prompt.prompt_id or prompt.topic
        return VoteRow(
            *models,
            winner,
            key=key,
            where=self.table.where(number),
            voter=voter,
            by_judge=by_judge,
            prompt=prompt if names_a_prompt else None,
            turn=self.turn(cells),
            answer_a=left.texts,
            answer_b=right.texts,
            time=time,
            reasons=to_reasons(self.cell(cells, Role.REASONS)),
            comment=to_text(self.cell(cells, Role.COMMENT)),
            dimension=to_name(self.cell(cells, Role.DIMENSION), "dimension"),
            is_excluded=not by_judge and self.is_excluded(cells),
            group="" if by_judge else self.group(number, self.cell(cells, Role.GROUP)),
            length_percentile=self.length_percentile(number, self.cell(cells, Role.LENGTH_PERCENTILE)),
            usual_style_gap=self.usual_style_gap(number, self.cell(cells, Role.USUAL_STYLE_GAP)),
            gives_head_start=by_judge and self.gives_head_start(cells),
            former_key=former_key,
            tool_calls_a=left.calls,
            tool_calls_b=right.calls,
            has_own_reasons=self.is_own_export,
        )

    def _keys(self, number: int, cells: Cells, voter: str, time: datetime | None) -> tuple[str, str]:
        """A vote stays the same vote when its voter's group is added to the file, or corrected."""
        cells = former_cells(self.table, number, cells)
        whole = self._digest(cells, voter, time, self.digest_order)
        if not voter or len(self.order_without_group) == len(self.digest_order):
            return _numbered(whole, self.occurrences), ""
        digest = self._digest(cells, voter, time, self.order_without_group)
        return _numbered(digest, self.occurrences), _numbered(whole, self.former_occurrences)

    def _digest(self, cells: Cells, voter: str, time: datetime | None, columns: list[tuple[str, int]]) -> str:
        """The same for a row that was saved again in another format, column order, spacing or letter case.

        Studies store it, so any change here, or in which times are understood, makes old votes look new.
        """
        if time:  # To the minute, which is all that a spreadsheet shows, and so all that it saves in CSV.
            cells = cells.copy()
            time = as_in_keys(self.cell(cells, Role.TIME), time)
            cells[self.index[Role.TIME]] = time.isoformat(timespec="minutes")
        pieces = [voter]
        for name, index in columns:
            text = " ".join(cell_text(cells[index]).split())
            if text:
                pieces += [name, text]
        row = "\0".join(pieces).casefold()
        return hashlib.sha256(row.encode(errors="replace")).hexdigest()[:32]


def _identifying_columns(table: Table, layout: Layout) -> list[tuple[str, int]]:
    """All that the file has. Where a row holds several votes, only one vote's, which stay as others are added."""
    own = table.columns[: len(table.columns) - table.added]
    columns = [(heading_key(column), index) for index, column in enumerate(own) if column]
    if not table.is_spread:
        return columns
    kept = [(name, index) for name, index in columns if _NUMBERS_ROWS.search(name) or index in layout.answer_columns]
    return kept + [(str(role), layout.index[role]) for role in _OF_ONE_VOTE if layout.has(role)]


def is_key_of_row(key: str) -> bool:
    """As against a ballot id that the file gave."""
    return bool(re.fullmatch(r"[0-9a-f]{32}-\d+", key))


def _numbered(digest: str, occurrences: Counter[str]) -> str:
    occurrences[digest] += 1
    return f"{digest}-{occurrences[digest]}"
