"""Files in, one Bundle out."""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from typing import Any

from exchange.readers import limits
from exchange.readers.cells.values import cell_text, is_number, listed, shorten, to_name
from exchange.readers.columns.arranging import arrange, require_clear_columns
from exchange.readers.columns.extras import warn_of_doubtful_references
from exchange.readers.columns.fields import Field, as_one_value
from exchange.readers.columns.layout import Layout
from exchange.readers.columns.matching import note_on_missing_column
from exchange.readers.columns.pairs import name_by_outcome
from exchange.readers.columns.shapes import find_layout
from exchange.readers.columns.variables import Variables
from exchange.readers.columns.view import View
from exchange.readers.opening import open_tables
from exchange.readers.options import Options, Source
from exchange.readers.own_exports import (
    holds_own_prompts,
    list_left_behind,
    note_on_report,
    note_on_results,
    warn_of_lost_profiles,
    without_report_figures,
)
from exchange.readers.problems import BadValue, Code, Notice, ReadError
from exchange.readers.records import Bundle, Exclusion
from exchange.readers.report import Column, FileReport, Role, Shape
from exchange.readers.rows.authors import name_after_option, name_after_sheets
from exchange.readers.rows.collecting import TableInProgress, collect_rows
from exchange.readers.rows.joining import join
from exchange.readers.rows.prompt_ids import id_uses, mark_bare_ids
from exchange.readers.rows.reasoning import set_reasoning_apart
from exchange.readers.table import Table

FIRST_ROWS = 5
PROGRESS_EVERY = 1000
_NOTES_SHEET = re.compile(r"read ?me|instructions?|notes?|about|help|info|legend|summary|guide(lines)?", re.I)


def read_files(sources: Sequence[Source], options: Options = Options()) -> Bundle:  # noqa: B008 (it is frozen)
    """Read prompts, answers and votes from any mix of files. Raises ReadError unless all of it can be read."""
    bundle = Bundle()
    with ExitStack() as stack:
        parts = []
        for source in sources:
            own_options = _checked(options.for_file(source.name))
            tables = stack.enter_context(open_tables(source, own_options, limits.IMPORT_ROWS))
            readable = without_report_figures(tables)
            if tables and not readable:
                bundle.warnings.append(note_on_report(source.name))
                bundle.files.append(FileReport(source.name, tables[0].format, shape=Shape.RESULTS))
                continue
            surveyed = [_survey(table, own_options) for table in readable]
            parts += _usable_tables(_without_results(surveyed, bundle), bundle)
        if bundle.files and not parts:
            raise ReadError(f"{bundle.warnings[0].text} Send the export of votes instead.", report=bundle.files[0])
        _check_mapping(parts, options)
        count_row = _row_counter(options, total=sum(part.report.rows for part in parts))
        for part in parts:
            with _reporting(part.report):
                collect_rows(part, count_row)
    name_after_sheets(parts)
    name_after_option(parts)
    for part in parts:
        _hand_over(part, bundle)
    join(bundle)
    return bundle


@contextmanager
def _reporting(report: FileReport) -> Iterator[None]:
    """So that a preview can show the file beside its error."""
    try:
        yield
    except ReadError as error:
        error.report = report
        raise


def _checked(options: Options) -> Options:
    if options.judge and options.people:
        raise ReadError("Votes are either people's or a judge's. Choose one.")
    try:
        return replace(options, model=to_name(options.model, "model"), judge=to_name(options.judge, "judge"))
    except BadValue as cause:
        raise ReadError(f"Cannot import: {cause}") from None


def _survey(table: Table, options: Options) -> TableInProgress:
    """A first pass builds nothing, so a file past a limit is refused quickly. It also finds every column."""
    report = FileReport(
        table.name, table.format, table.sheet, encoding=table.encoding, encoding_unclear=table.encoding_guessed
    )
    part = TableInProgress(table, options, report)
    with _reporting(report):
        report.rows = sum(1 for _ in table.rows())
        if notice := note_on_results(table):
            part.layout = Layout(Shape.RESULTS, problem=notice)
            report.shape = Shape.RESULTS
            return part
        if not report.rows:
            table.raise_problems()
            part.layout.problem = Notice(table.with_last_warning(f"{table.title}: holds no prompts, answers or votes."))
            return part
        view = View(table, dict(options.columns), limits.IMPORT_ROWS)
        try:
            if options.needs_no_authors:
                name_by_outcome(view)
            arrange(view, model_is_given=bool(options.model))
            part.table = view.table
            part.layout = _find_layout(part, view.mapping)
        finally:
            _describe(part, table, view)
        if not part.layout.problem:
            require_clear_columns(view, part.layout, judge_is_given=bool(options.judge))
        if part.table.added:
            report.rows = sum(1 for _ in part.table.rows())
        warn_of_doubtful_references(part.table, part.layout, options.columns)
    return part


def _find_layout(part: TableInProgress, mapping: dict[str, str]) -> Layout:
    table = part.table
    variables = Variables(table, mapping, in_every_row=part.options.fill_variables)
    part.report.variables = list(variables.columns)
    if part.options.fill_variables:
        layout = find_layout(table, {**mapping, **variables.as_mapping()})
        layout.variables = variables.columns
        layout.unless_named = variables.usual_roles()
        return layout
    if variables.columns and not holds_own_prompts(table):
        message = f"variables that match columns ({listed(variables.columns)}) stay as they are written."
        table.warn(message, code=Code.VARIABLES_UNFILLED)
    return find_layout(table, mapping)


def _describe(part: TableInProgress, table: Table, view: View) -> None:
    """`table` is as the file has it. The nested fields follow its columns."""
    report = part.report
    roles = part.layout.roles()
    report.shape = part.layout.shape
    width = len(table.columns)
    by_name = {part.table.columns[index]: role for index, role in roles.items() if index >= width} | view.sources
    own = [Column(name, by_name.get(name) or roles.get(at, Role.IGNORE)) for at, name in enumerate(table.columns)]
    report.columns = own + [Column(field.name, by_name.get(field.name, Role.IGNORE)) for field in view.fields]
    report.undecided = [part.table.columns[index] for index in part.layout.doubts]
    report.first_rows = []
    for cells in table.sample[:FIRST_ROWS]:
        padding = [None] * (width - len(cells))
        nested = [_shown_value(field, cells) for field in view.fields]
        report.first_rows.append(list(map(_excerpt, cells + padding + nested)))


def _shown_value(field: Field, cells: list[Any]) -> Any:
    try:
        return as_one_value(field.read(cells))
    except BadValue:
        return None


def _excerpt(cell: Any) -> str:
    is_one_turn = isinstance(cell, list) and len(cell) == 1
    return shorten(cell[0] if is_one_turn else cell, 200)


def _without_results(parts: list[TableInProgress], bundle: Bundle) -> list[TableInProgress]:
    """Someone who moves a study may well send every export of it at once."""
    for part in parts:
        if part.layout.shape is Shape.RESULTS and part.layout.problem:
            bundle.warnings.append(part.layout.problem)
            bundle.files.append(part.report)
    return [part for part in parts if part.layout.shape is not Shape.RESULTS]


def _usable_tables(parts: list[TableInProgress], bundle: Bundle) -> list[TableInProgress]:
    """Those of one file. A workbook may have sheets of notes or totals beside its data."""
    known = [part for part in parts if not part.layout.problem]
    extras = list(filter(_is_notes_or_scores, known))
    if len(extras) < len(known):
        for part in extras:
            part.layout.problem = Notice(f"{part.table.title}: looks like notes or scores.")
    problems = [part.layout.problem for part in parts if part.layout.problem]
    if parts and len(problems) == len(parts):
        raise ReadError(problems[0].text, problems[0].code, parts[0].report)
    bundle.warnings += [Notice(f"{problem.text} The sheet is left out.") for problem in problems]
    for part in parts:
        bundle.warnings += [Notice(f"{part.table.name}: {remark}") for remark in part.table.file_remarks]
    return [part for part in parts if not part.layout.problem]


def _is_notes_or_scores(part: TableInProgress) -> bool:
    if part.layout.shape is Shape.WIDE:
        return all(map(is_number, part.table.sampled(*part.layout.answer_columns)))
    return part.layout.shape is Shape.PROMPTS and bool(_NOTES_SHEET.fullmatch(part.table.sheet.strip()))


def _check_mapping(parts: list[TableInProgress], options: Options) -> None:
    for column in options.columns:
        _require_column(column, parts)
    for name, own_options in options.files.items():
        of_file = [part for part in parts if part.table.name == name]
        for column in own_options.columns:
            _require_column(column, of_file)


def _require_column(column: str, parts: list[TableInProgress]) -> None:
    if note := note_on_missing_column(column, [part.table for part in parts]):
        raise ReadError(note, report=parts[0].report)


def _row_counter(options: Options, total: int) -> Callable[[], None]:
    done = 0

    def count_row() -> None:
        nonlocal done
        done += 1
        if options.progress and (done % PROGRESS_EVERY == 0 or done == total):
            options.progress(done, total)

    return count_row


def _hand_over(part: TableInProgress, bundle: Bundle) -> None:
    found = part.found
    report = part.report
    set_reasoning_apart(part.table, found)
    mark_bare_ids(part)
    report.prompts = _count_prompts(found)
    report.answers = len(found.answers)
    report.votes = len(found.votes)
    report.judge = next((vote.voter for vote in found.votes if vote.by_judge), "")
    if found.votes and not _says_whose(part):
        report.voters_unclear = True
        is_answered = part.options.judge or part.options.people
        if not is_answered and not any(vote.voter for vote in found.votes):
            part.table.warn("no voter is named, so the votes count as people's.", code=Code.VOTERS_UNNAMED)
    report.left_behind = list_left_behind(part.table)
    warn_of_lost_profiles(part.table, found)
    excluded = dict.fromkeys(vote.voter for vote in found.votes if vote.is_excluded)
    report.excluded_voters = len(excluded)
    bundle.exclusions += [Exclusion(voter, part.options.keep_exclusions) for voter in excluded]
    bundle.prompts += found.prompts
    bundle.former_prompts += found.former_prompts
    bundle.id_uses += id_uses(part)
    bundle.answers += found.answers
    bundle.votes += found.votes
    bundle.warnings += part.table.warnings
    bundle.files.append(report)


def _count_prompts(found: Bundle) -> int:
    prompts = [prompt for prompt in found.prompts_mentioned() if prompt.prompt_id or prompt.turns]
    return len({prompt.prompt_id or (prompt.turns, prompt.context, prompt.files) for prompt in prompts})


def _says_whose(part: TableInProgress) -> bool:
    """Judged from the file alone, so that the preview keeps its question once it is answered."""
    table = part.table
    index = part.layout.index
    if Role.SOURCE in index:
        sources = {cell_text(cell).lower() for cell in table.sampled(index[Role.SOURCE])}
        if sources & {"person", "import", "judge"}:
            return True
    took_voter_for_a_model = not part.options.judge and any(vote.by_judge for vote in part.found.votes)
    if Role.VOTER not in index or took_voter_for_a_model:
        return False
    voters = set(map(cell_text, table.sampled(index[Role.VOTER])))
    if "judge" in table.columns[index[Role.VOTER]].lower():
        return len(voters) > 1  # A lone "judge" may be a person or a model.
    return bool(voters)
