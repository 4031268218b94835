"""One row to a vote, with a key by which a second import knows it."""

import hashlib
from collections import Counter
from datetime import datetime

from exchange.readers.cells.headings import heading_key
from exchange.readers.cells.values import cell_text, to_name, to_reasons, to_text
from exchange.readers.columns.layout import Layout
from exchange.readers.options import Options
from exchange.readers.records import PromptRow, VoteRow
from exchange.readers.report import Role
from exchange.readers.rows.reader import Cells, RowReader
from exchange.readers.table import Table


class VoteReader(RowReader):
    def __init__(self, table: Table, layout: Layout, options: Options) -> None:
        super().__init__(table, layout, options)
        self.occurrences: Counter[str] = Counter()
        self.digest_order = sorted((heading_key(column), index) for index, column in enumerate(table.columns) if column)

    def vote(self, number: int, cells: Cells, prompt: PromptRow) -> VoteRow | None:
        models = self.models(cells)
        answer_a, answer_b = self.shown(cells, prompt)
        winner = self.winner(number, cells, *models)
        if winner is None:
            return None
        voter, by_judge = self.voter(cells)
        time = self.time(number, self.cell(cells, Role.TIME))
        ballot_id = to_name(self.cell(cells, Role.BALLOT_ID), "ballot id")
        names_a_prompt = prompt.turns or prompt.prompt_id or prompt.topic
        return VoteRow(
            *models,
            winner,
            key=ballot_id or self._digest(cells, voter, time),
            where=self.table.where(number),
            voter=voter,
            by_judge=by_judge,
            prompt=prompt if names_a_prompt else None,
            turn=self.turn(cells),
            answer_a=answer_a,
            answer_b=answer_b,
            time=time,
            reasons=to_reasons(self.cell(cells, Role.REASONS)),
            comment=to_text(self.cell(cells, Role.COMMENT)),
            dimension=to_name(self.cell(cells, Role.DIMENSION), "dimension"),
            is_excluded=not by_judge and self.is_excluded(cells),
        )

    def _digest(self, cells: Cells, voter: str, time: datetime | None) -> str:
        """The same for a row that was saved again in another format, column order, spacing or letter case.

        Studies store it, so any change here, or in which times are understood, makes old votes look new.
        """
        if time:  # To the minute, which is all that a spreadsheet shows, and so all that it saves in CSV.
            cells = cells.copy()
            cells[self.index[Role.TIME]] = time.isoformat(timespec="minutes")
        pieces = [voter]
        for name, index in self.digest_order:
            text = " ".join(cell_text(cells[index]).split())
            if text:
                pieces += [name, text]
        row = "\0".join(pieces).casefold()
        digest = hashlib.sha256(row.encode(errors="replace")).hexdigest()[:32]
        self.occurrences[digest] += 1
        return f"{digest}-{self.occurrences[digest]}"
