"""A vote file as parallel lists, for ranking without a database."""

from collections import deque
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cache, lru_cache
from itertools import chain, compress, islice
from operator import and_, itemgetter
from pathlib import Path
from typing import Any

from exchange.readers import limits
from exchange.readers.cells.reasoning import take_reasoning
from exchange.readers.cells.values import to_name
from exchange.readers.columns.arranging import arrange, require_clear_columns
from exchange.readers.columns.layout import Layout
from exchange.readers.columns.matching import columns_called, list_columns, note_on_missing_column
from exchange.readers.columns.shapes import find_layout
from exchange.readers.columns.view import View
from exchange.readers.opening import open_tables
from exchange.readers.options import Options, Source
from exchange.readers.own_exports import without_report_figures
from exchange.readers.problems import BadValue, Code, Notice, ReadError
from exchange.readers.records import VoteLog
from exchange.readers.report import Role, Shape
from exchange.readers.rows.groups import settle_groups
from exchange.readers.rows.letter_case import commonest_spellings
from exchange.readers.rows.reader import Cells, Replies, RowReader
from exchange.readers.table import Row, Table, is_blank
from providers.tools import ToolCall

BATCH = 500  # Small enough to be gone before the garbage collector looks at it twice.
REMEMBERED = 100_000
_OF_TEXTS: tuple[str, ...] = ("prompt_key", "prompt_id", "turn", "topic", "prompt", "answer_a", "answer_b")
_OF_TEXTS += ("tool_calls_a", "tool_calls_b")
_OF_DEALING = ("length_percentile", "usual_style_gap")
_FIELDS = ("voter", "model_a", "model_b", "winner", *_OF_TEXTS, "time", "group", *_OF_DEALING)
_MARKS = ("by_judge", "is_excluded", "gives_head_start", "is_overall")
_CONTEST = (Role.MODEL_A, Role.MODEL_B, Role.WINNER, Role.LOSER, Role.A_WON, Role.B_WON, Role.TIED, Role.SWAPPED)
_PROMPT = (Role.PROMPT, Role.PROMPT_ID, Role.TOPIC, Role.CONTEXT, Role.SYSTEM, Role.INPUT, Role.TURN)
_UNRANKED = (Role.REFERENCE, Role.TOOLS, Role.FILES, Role.RETIRED)
Values = tuple[Any, ...]


def read_vote_log(path: Path, *, need_winner: bool = True, options: Options = Options()) -> VoteLog:  # noqa: B008
    """Read the votes of one file. Without `need_winner`, every row is kept and every winner is None."""
    log, marks = _read_file(path, options, need_winner)
    by_judge = marks["by_judge"]
    excluded_names = {voter.casefold() for voter in compress(log.voter, marks["is_excluded"])}
    if need_winner and any(by_judge) and not all(by_judge):
        log = _without_judges(log, by_judge, _overall_if_any(marks["gives_head_start"], marks))
    _unify_letter_case(log)
    if need_winner and excluded_names:
        _note_exclusions(log, excluded_names)
    if any(log.group):
        _settle_groups(log, need_winner)
    return log


def read_verdicts(path: Path, *, options: Options = Options()) -> VoteLog:  # noqa: B008
    """The rows that the file marks as giving a head start; failing those, as a judge's; failing those, every row."""
    log, marks = _read_file(path, replace(options, expects_verdicts=True), need_winner=True)
    marked = next(filter(any, (marks["gives_head_start"], marks["by_judge"])), [True] * len(log))
    wanted = _overall_if_any(marked, marks)
    if not all(wanted):
        warning = f"{log.name}: only {sum(wanted):,} of its {len(log):,} rows are verdicts that give a head start."
        log = _select(log, wanted, [*log.warnings, Notice(warning)])
    if not log:
        raise ReadError(f"{log.name}: holds no verdicts.")
    _unify_letter_case(log)
    return log


def _overall_if_any(verdicts: list[bool], marks: dict[str, list[bool]]) -> list[bool]:
    """As in a study, verdicts on single dimensions count only where the judge gave none overall."""
    overall = list(map(and_, verdicts, marks["is_overall"]))
    return overall if any(overall) else verdicts


def _read_file(path: Path, options: Options, need_winner: bool) -> tuple[VoteLog, dict[str, list[bool]]]:
    """Every row, and each of its _MARKS."""
    log = VoteLog(name=path.name)
    marks: dict[str, list[bool]] = {name: [] for name in _MARKS}
    first_problem = ""
    with open_tables(Source(path.name, path), options, limits.RANK_ROWS) as tables:
        readable = without_report_figures(tables)
        if tables and not readable:
            raise ReadError(f"{path.name}: is a report, worked out from votes. Rank the export of votes instead.")
        for table in readable:
            try:
                columns = _read_table(table, options, need_winner)
            except _NoVotes as cause:
                first_problem = first_problem or str(cause)
                continue
            for name in _FIELDS:
                getattr(log, name).extend(columns.pop(name))
            for name in _MARKS:
                marks[name] += columns.pop(name)
            log.found_topics.update(columns["found_topics"])
            log.warnings += table.warnings
    for column in options.columns:
        if note := note_on_missing_column(column, readable):
            log.unmapped[column] = note
    if first_problem and not log:
        raise ReadError(first_problem, Code.COLUMNS_UNCLEAR if any(table.columns for table in readable) else Code.OTHER)
    return log, marks


def _note_exclusions(log: VoteLog, folded_names: set[str]) -> None:
    log.excluded = {voter for voter in set(log.voter) if voter.casefold() in folded_names}
    warning = f"{log.name}: excluded voters ({len(log.excluded):,} in all) are left out of the team's ranking."
    log.warnings.append(Notice(warning))


def _settle_groups(log: VoteLog, need_winner: bool) -> None:
    """A row to predict may name a group alone, and keeps it."""
    rows = zip(log.voter, log.group, strict=True)
    notices: list[Notice] = []
    log.group_of = settle_groups((row for row in rows if need_winner or row[0]), notices)
    log.warnings += [Notice(f"{log.name}: {notice.text}") for notice in notices]


def _without_judges(log: VoteLog, by_judge: list[bool], gives_head_start: list[bool]) -> VoteLog:
    people = _select(log, [not is_verdict for is_verdict in by_judge], log.warnings)
    if any(gives_head_start):
        people.verdicts = _select(log, gives_head_start, [])
    if unused := sum(by_judge) - sum(gives_head_start):
        people.warnings.append(Notice(f"{log.name}: left out {unused:,} verdicts by judges; only people's votes rank."))
    return people


def _select(log: VoteLog, wanted: list[bool], warnings: list[Notice]) -> VoteLog:
    selected = VoteLog(name=log.name, warnings=warnings, found_topics=log.found_topics, unmapped=log.unmapped)
    for name in _FIELDS:
        setattr(selected, name, list(compress(getattr(log, name), wanted)))
    return selected


class _NoVotes(Exception):
    pass


def _read_table(table: Table, options: Options, need_winner: bool) -> dict[str, list[Any]]:
    if not table.sample and not table.columns:
        table.raise_problems()
        raise _NoVotes(f"{table.title}: holds no votes.")
    while True:
        extent = _extent(table)
        view = View(table, dict(options.columns), limits.RANK_ROWS)
        arrange(view)
        layout = find_layout(view.table, view.mapping, winner_optional=not need_winner)
        if layout.shape is not Shape.VOTES:
            if _finds_more_columns(table, extent):
                continue
            raise _NoVotes(_why_no_votes(view.table, layout, need_winner))
        require_clear_columns(view, layout, judge_is_given=bool(options.judge))
        layout.index = {role: column for role, column in layout.index.items() if role not in _UNRANKED}
        found = _Collector(RowReader(view.table, layout, options), need_winner).collect()
        if _extent(table) == extent:  # Else a late JSON record brought a new field.
            return found


def _extent(table: Table) -> tuple[int, int]:
    """It grows as late records bring new fields, nested ones too."""
    return len(table.columns), len(table.newcomers)


def _finds_more_columns(table: Table, extent: tuple[int, int]) -> bool:
    """In JSON, the first vote may follow many records of other kinds."""
    if table.has_nulls:
        deque(table.rows(), maxlen=0)
    return _extent(table) != extent


def _why_no_votes(table: Table, layout: Layout, need_winner: bool) -> str:
    needed = "model_a, model_b and winner" if need_winner else "model_a and model_b"
    advice = layout.advice_on_votes
    sentences = [f"{table.title}: holds no votes. They need the columns {needed}.", *advice, list_columns(table)]
    return " ".join(sentences)


class _Collector:
    """Rows repeat themselves, so each part of a row is worked out once for each distinct set of cells."""

    def __init__(self, reader: RowReader, need_winner: bool) -> None:
        self.reader = reader
        self.need_winner = need_winner
        self.share: Callable[[str], str] = cache(lambda text: text)  # Equal texts become one object.
        self.columns: dict[str, list[Any]] = {name: [] for name in (*_FIELDS, *_MARKS)}
        texts = self._indexes(*_PROMPT, Role.ANSWER_A, Role.ANSWER_B) + reader.layout.answer_columns
        texts += reader.status_columns + self._indexes(Role.TOOL_CALLS_A, Role.TOOL_CALLS_B)
        if reader.layout.has(Role.LOSER):  # These decide which answer is on which side.
            texts += self._indexes(Role.WINNER, Role.LOSER)
        if reader.layout.has(Role.SWAPPED):
            texts += self._indexes(Role.SWAPPED, Role.MODEL_A, Role.MODEL_B)
        # Palate's own exports say enough to rank their votes exactly as its pages do.
        self.is_own_export = reader.is_own_export
        self.found_topic = columns_called(reader.table.columns, "found_topic") if self.is_own_export else []
        self.found_names: set[str] = set()
        texts += self.found_topic
        of_voter = self._indexes(Role.VOTER, Role.SOURCE, Role.EXCLUDED, Role.HEAD_START, Role.DIMENSION)
        self.parts = {
            ("voter", *_MARKS): self._remembering(self._voter, of_voter),
            ("model_a", "model_b", "winner"): self._remembering(self._contest, self._indexes(*_CONTEST)),
            _OF_TEXTS: self._remembering(self._texts, texts),
        }

    def collect(self) -> dict[str, list[Any]]:
        rows = self.reader.table.rows()
        while batch := list(islice(rows, BATCH)):
            try:
                self._add(batch)
            except BadValue:
                self._add(list(self._readable_rows(batch)))
        self.reader.table.raise_problems()
        return self.columns | {"found_topics": list(self.found_names)}

    def _add(self, batch: list[Row]) -> None:
        rows = [cells for _, cells in batch]
        results = {names: part(rows) for names, part in self.parts.items()}
        for names, values in results.items():
            for name, column in zip(names, zip(*values, strict=True), strict=False):
                self.columns[name] += column
        self.columns["time"] += self._row_by_row(batch, Role.TIME, self.reader.time, None)
        self.columns["group"] += self._row_by_row(batch, Role.GROUP, self.reader.group, "")
        percentiles = self._row_by_row(batch, Role.LENGTH_PERCENTILE, self.reader.length_percentile, None)
        self.columns["length_percentile"] += percentiles
        gaps = self._row_by_row(batch, Role.USUAL_STYLE_GAP, self.reader.usual_style_gap, None)
        self.columns["usual_style_gap"] += gaps

    def _row_by_row(self, batch: list[Row], role: Role, read: Callable[[int, Any], Any], absent: Any) -> list[Any]:
        """For a column whose warnings name rows."""
        index = self.reader.index.get(role)
        if index is None:
            return [absent] * len(batch)
        return [read(number, cells[index]) for number, cells in batch]

    def _readable_rows(self, batch: list[Row]) -> Iterator[Row]:
        """Go through a batch row by row, to say which rows are left out or bad."""
        for number, cells in batch:
            try:
                if not self.need_winner or self.reader.winner(number, cells, *self.reader.models(cells)):
                    for part in self.parts.values():
                        part([cells])
                    yield number, cells
            except BadValue as cause:
                self.reader.table.refuse(number, cause)

    def _indexes(self, *roles: Role) -> list[int]:
        return [self.reader.index[role] for role in roles if role in self.reader.index]

    def _remembering(
        self, work: Callable[[Cells], Values], indexes: list[int]
    ) -> Callable[[list[Cells]], list[Values]]:
        width = len(self.reader.table.columns)

        @lru_cache(maxsize=REMEMBERED)
        def remembered(key: Values) -> Values:
            cells: Cells = [None] * width
            for index, cell in zip(indexes, key, strict=False):
                cells[index] = cell
            return work(cells)

        def part(rows: list[Cells]) -> list[Values]:
            if not indexes:
                return [remembered(())] * len(rows)
            key_of = itemgetter(*indexes, indexes[0])  # With one index alone it would give no tuple.
            try:
                return list(map(remembered, map(key_of, rows)))
            except TypeError:  # JSON lists are no keys.
                return list(map(work, rows))

        return part

    def _voter(self, cells: Cells) -> Values:
        voter, by_judge = self.reader.voter(cells)
        is_overall = is_blank(self.reader.cell(cells, Role.DIMENSION))
        if by_judge:
            return voter, True, False, self.reader.gives_head_start(cells), is_overall
        return voter, False, self.reader.is_excluded(cells), False, is_overall

    def _contest(self, cells: Cells) -> Values:
        model_a, model_b = map(self.share, self.reader.models(cells))
        if not self.need_winner:
            return model_a, model_b, None
        if winner := self.reader.outcome(cells, model_a, model_b):
            return model_a, model_b, winner
        raise BadValue("the row holds no vote.")

    def _texts(self, cells: Cells) -> Values:
        prompt = self.reader.prompt(cells)
        turn = self.reader.turn(cells)
        text = self._joined(prompt.turns[:turn])
        shown = self.reader.shown(cells, prompt)
        answers = [self._answer(side.texts[:turn]) if side.texts else None for side in shown]
        calls = [self._calls(side, turn) for side in shown]
        prompt_id = self.share(prompt.prompt_id)
        prompt_key = prompt_id or text
        if self.is_own_export and prompt_key and turn and turn > 1:  # A later turn's answers have a luck of their own.
            prompt_key = self.share(f"{prompt_key}, turn {turn}")
        topic = prompt.topic
        if self.found_topic and not topic:
            topic = to_name(cells[self.found_topic[0]], "topic")
            self.found_names.add(topic)
        return prompt_key, prompt_id, turn, self.share(topic), text, *answers, *calls

    def _answer(self, replies: tuple[str, ...]) -> str:
        """Without the reasoning, as an import stores it. A study measures the style of the last reply alone."""
        if self.is_own_export:
            return self._joined(replies[-1:])
        return self._joined(tuple(take_reasoning(reply).text for reply in replies))

    def _calls(self, side: Replies, turn: int | None) -> tuple[ToolCall, ...]:
        """Those of the replies that `_answer` takes."""
        if not side.calls or not side.texts:
            return ()
        seen = len(side.texts[:turn])
        first = seen - 1 if self.is_own_export else 0
        return tuple(chain.from_iterable(side.calls[first:seen]))

    def _joined(self, turns: tuple[str, ...]) -> str:
        return self.share("\n\n".join(turns))


def _unify_letter_case(log: VoteLog) -> None:
    groups = {"model": [log.model_a, log.model_b], "voter": [log.voter], "topic": [log.topic]}
    for what, columns in groups.items():
        if changes := commonest_spellings(chain(*columns), what, log.warnings):
            for column in columns:
                column[:] = [changes.get(name, name) for name in column]
