"""Files in, one Bundle out."""

import re
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, replace

from exchange.readers import limits
from exchange.readers.cells.values import cell_text, is_number, quote, shorten, to_name
from exchange.readers.columns.matching import Layout, columns_called
from exchange.readers.columns.shapes import find_layout
from exchange.readers.files.opening import open_tables
from exchange.readers.options import Options, Source
from exchange.readers.records import Bundle, ReadError
from exchange.readers.report import Column, FileReport, Role, Shape
from exchange.readers.rows.joining import join
from exchange.readers.rows.votes import VoteReader
from exchange.readers.table import BadValue, Row, Table

FIRST_ROWS = 5
PROGRESS_EVERY = 1000
_NOTES_SHEET = re.compile(r"read ?me|instructions?|notes?|about|help|info|legend|summary|guide(lines)?", re.I)


@dataclass
class _TableInProgress:
    """One table on its way into the bundle."""

    table: Table
    options: Options
    report: FileReport
    layout: Layout
    found: Bundle


def read_files(sources: Sequence[Source], options: Options = Options()) -> Bundle:  # noqa: B008 (it is frozen)
    """Read prompts, answers and votes from any mix of files. Raises ReadError unless all of it can be read."""
    bundle = Bundle()
    with ExitStack() as stack:
        parts = []
        for source in sources:
            own = _checked(options.for_file(source.name))
            tables = stack.enter_context(open_tables(source, own, limits.IMPORT_ROWS))
            parts += _usable_tables([_survey(table, own) for table in tables], bundle)
        _check_mapping(parts, options)
        count_row = _progress(options, sum(part.report.rows for part in parts))
        for part in parts:
            _read(part, count_row)
    _name_after_sheets(parts)
    _name_authors(parts)
    for part in parts:
        _hand_over(part, bundle)
    join(bundle)
    return bundle


def _checked(options: Options) -> Options:
    if options.judge and options.people:
        raise ReadError("Votes are either people's or a judge's. Choose one.")
    try:
        return replace(options, model=to_name(options.model, "model"), judge=to_name(options.judge, "judge"))
    except BadValue as cause:
        raise ReadError(f"Cannot import: {cause}") from None


def _survey(table: Table, options: Options) -> _TableInProgress:
    """A first pass builds nothing, so a file past a limit is refused quickly. It also finds every column."""
    part = _TableInProgress(table, options, FileReport(table.name, table.format, table.sheet), Layout(), Bundle())
    try:
        part.report.rows = sum(1 for _ in table.rows())
        if not part.report.rows:
            table.raise_problems()
            part.layout.lack = " ".join([f"{table.title}: holds no prompts, answers or votes.", *table.warnings[-1:]])
            return part
        _describe(part)
        part.layout = find_layout(table, options.columns)
    except ReadError as error:
        raise ReadError(str(error), part.report) from None
    _describe(part)
    return part


def _describe(part: _TableInProgress) -> None:
    table, report, roles = part.table, part.report, part.layout.roles()
    report.shape = part.layout.shape
    report.columns = [Column(name, roles.get(index, Role.IGNORE)) for index, name in enumerate(table.columns)]
    report.first_rows = [
        [
            shorten(cell[0] if isinstance(cell, list) and len(cell) == 1 else cell or cell_text(cell), 200)
            for cell in cells
        ]
        for cells in table.sample[:FIRST_ROWS]
    ]


def _usable_tables(parts: list[_TableInProgress], bundle: Bundle) -> list[_TableInProgress]:
    """A workbook may have sheets of notes or totals beside its data."""
    good = [part for part in parts if part.layout.shape is not Shape.UNKNOWN]
    if data := [part for part in good if not _is_notes_or_scores(part)]:
        for part in filter(_is_notes_or_scores, good):
            part.layout.lack = f"{part.table.title}: looks like notes or scores."
        good = data
    if not good:
        raise ReadError(parts[0].layout.lack, parts[0].report)
    bundle.warnings += [f"{part.layout.lack} The sheet is left out." for part in parts if part.layout.lack]
    bundle.warnings += [f"{part.table.name}: {remark}" for part in parts for remark in part.table.file_remarks]
    return good


def _is_notes_or_scores(part: _TableInProgress) -> bool:
    if part.layout.shape is Shape.WIDE:
        cells = (cell for index in part.layout.answer_columns for cell in part.table.sampled(index))
        return all(map(is_number, cells))
    return part.layout.shape is Shape.PROMPTS and bool(_NOTES_SHEET.fullmatch(part.table.sheet.strip()))


def _check_mapping(parts: list[_TableInProgress], options: Options) -> None:
    wanted = [(column, parts) for column in options.columns]
    for name, own in options.files.items():
        wanted += [(column, [part for part in parts if part.table.name == name]) for column in own.columns]
    for column, among in wanted:
        if among and not any(columns_called(part.table.columns, column) for part in among):
            known = ", ".join(map(quote, among[0].table.columns[:20]))
            raise ReadError(
                f"{among[0].table.title}: no column {quote(column)} to map. It has {known}.", among[0].report
            )


def _progress(options: Options, total: int) -> Callable[[], None]:
    done = 0

    def count_row() -> None:
        nonlocal done
        done += 1
        if options.progress and (done % PROGRESS_EVERY == 0 or done == total):
            options.progress(done, total)

    return count_row


def _read(part: _TableInProgress, count_row: Callable[[], None]) -> None:
    reader = VoteReader(part.table, part.layout, part.options)
    try:
        for row in part.table.rows():
            try:
                _read_row(reader, row, part.found)
            except BadValue as cause:
                part.table.refuse(row[0], cause)
            count_row()
        part.table.raise_problems()
        if part.layout.shape is Shape.VOTES and not (part.found.votes or part.found.answers):
            raise ReadError(" ".join([f"{part.table.title}: holds no votes.", *part.table.warnings[-1:]]))
    except ReadError as error:
        raise ReadError(str(error), part.report) from None


def _read_row(reader: VoteReader, row: Row, found: Bundle) -> None:
    number, cells = row
    prompt, shape = reader.prompt(cells), reader.layout.shape
    if any(isinstance(cell, str) and "\0" in cell for cell in cells):
        reader.table.warn("a NUL character cannot be stored, and was replaced by \ufffd.", number)
    if shape is Shape.VOTES:
        if vote := reader.vote(number, cells, prompt):
            found.votes.append(vote)
        unvoted = not vote and len({model.casefold() for model in reader.models(cells)}) == 2
        if prompt.turns and (unvoted or any(reader.layout.measures.values())):  # What no vote would carry.
            found.answers += reader.answers(number, cells, prompt)
    elif shape is Shape.PROMPTS and not prompt.turns:
        reader.table.warn("left out, because the prompt is empty.", number)
    elif not prompt.turns and not prompt.prompt_id:
        raise BadValue("the prompt is missing. Every row needs its prompt, or the id of one.")
    else:
        found.answers += reader.answers(number, cells, prompt)
        if prompt.turns and shape is not Shape.ANSWERS:
            found.prompts.append(prompt)


def _name_after_sheets(parts: list[_TableInProgress]) -> None:
    """Several sheets of unnamed answers to the same prompts are a sheet for each model."""
    unnamed = [p for p in parts if p.table.sheet and p.found.answers and not any(a.model for a in p.found.answers)]
    for name in {part.table.name for part in unnamed}:
        sheets = [part for part in unnamed if part.table.name == name]
        asked = [{answer.prompt.turns or answer.prompt.prompt_id for answer in p.found.answers} for p in sheets]
        if len(sheets) > 1 and set.intersection(*asked):
            for part in sheets:
                model = shorten(" ".join(part.table.sheet.split()), limits.NAME_CHARS)
                part.found.answers = [replace(answer, model=model) for answer in part.found.answers]
                part.table.warn("took the sheet's name for the model that wrote its answers.")


def _name_authors(parts: list[_TableInProgress]) -> None:
    """The model option names unnamed answers. Where all are named, and by one model, it renames that model."""
    for model in dict.fromkeys(part.options.model for part in parts):
        group = [part for part in parts if part.options.model == model and part.found.answers]
        named = {answer.model for part in group for answer in part.found.answers}
        for part in group:
            unnamed = next((answer for answer in part.found.answers if not answer.model), None)
            part.report.needs_model = unnamed is not None
            if unnamed and not model:
                place = unnamed.where if any(answer.model for answer in part.found.answers) else part.table.title
                raise ReadError(
                    f"{place}: no model is named. Say which model wrote the answers (--model).", part.report
                )
            if model and (unnamed or len(named) == 1):
                part.found.answers = [
                    replace(answer, model=model) if len(named) == 1 or not answer.model else answer
                    for answer in part.found.answers
                ]
            elif model and "" not in named:
                part.table.warn(f"the answers name their own models, so {model} is not used.")


def _hand_over(part: _TableInProgress, bundle: Bundle) -> None:
    found, report = part.found, part.report
    prompts = [*found.prompts, *(a.prompt for a in found.answers), *(v.prompt for v in found.votes if v.prompt)]
    report.prompts = len({p.prompt_id or (p.turns, p.context) for p in prompts if p.prompt_id or p.turns})
    report.answers, report.votes = len(found.answers), len(found.votes)
    if found.votes and not _says_whose(part):
        report.voters_unclear = True
        if not (part.options.judge or part.options.people or any(vote.voter for vote in found.votes)):
            part.table.warn("no voter is named, so the votes count as people's. If a model cast them, use --judge.")
    report.warnings = part.table.warnings
    bundle.prompts += found.prompts
    bundle.answers += found.answers
    bundle.votes += found.votes
    bundle.warnings += report.warnings
    bundle.files.append(report)


def _says_whose(part: _TableInProgress) -> bool:
    """Judged from the file alone, so that the preview keeps its question once it is answered."""
    index = part.layout.index
    sources = (
        {cell_text(cell).lower() for cell in part.table.sampled(index[Role.SOURCE])} if Role.SOURCE in index else set()
    )
    if sources & {"person", "import", "judge"}:
        return True
    if Role.VOTER not in index or (not part.options.judge and any(vote.by_judge for vote in part.found.votes)):
        return False
    voters = {cell_text(cell) for cell in part.table.sampled(index[Role.VOTER])}
    return len(voters) > 1 or (bool(voters) and "judge" not in part.table.columns[index[Role.VOTER]].lower())
