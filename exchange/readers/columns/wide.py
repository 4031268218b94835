"""In a table with a column per model, tell the answers from everything else."""

import re
from collections.abc import Mapping
from itertools import groupby
from statistics import fmean

from exchange.readers.cells.headings import ROLE_BY_NAME, heading_key, names_a_model, words
from exchange.readers.cells.nested import is_nested
from exchange.readers.cells.values import cell_text, is_number, quote
from exchange.readers.columns.evidence import are_codes, are_ids, look_like_votes, name_columns
from exchange.readers.problems import Code
from exchange.readers.report import Role
from exchange.readers.table import Table

_ANSWER_WORD = r"(?:answers?|responses?|outputs?|completions?|reply)"
_AFFIX = re.compile(
    rf"{_ANSWER_WORD}(?: (?:from|by|of))?[\s_:.(\[-]+(.+?)[)\]]?|(.+?)[\s_:.(-]+{_ANSWER_WORD}\)?", re.I
)
_NOT_ANSWERS = re.compile(
    r"\b(?:ref|references?|expected|ideal|gold|golden|truth|correct|target|solution|rubric|criteria|checklist|hints?"
    r"|human|best|preferred|suggested|desired|latency|duration|time|ms|seconds|tokens?|length|words|count|cost|price"
    r"|scores?|ratings?|rank|grade|reward|pass|passed|quality|accuracy|correctness|helpfulness|relevance|verdict"
    r"|notes?|comments?|remarks?|feedback|reasons?|why|explanation|rationale|evaluation|assessment|review|critique"
    r"|description|error|status|id|index|unnamed|url|link|topic|category|subcategory|tags?|label|difficulty|date"
    r"|created|updated|author|owner|department|priority|title|name|slug|metadata|follow ?up|turn|tested|tester"
    r"|keywords?)\b"
    r"|参考|标准答案|备注|得分|评分|referenz|muster|bemerkung|kommentar|notiz|bewertung|référence|remarque|commentaire"
    r"|referencia|comentario|notas|эталон|комментари|примечани|оценка"
)
# These also describe a contestant, as in "Gemini (long context)" or "Claude thinking".
_MAYBE_NOT_ANSWERS = re.compile(
    r"\b(?:type|language|lang|source|dataset|split|act|persona|role|context|prompt|question|reasoning|thinking"
    r"|team|use|goal|purpose|tone|style|audience|format|level|industry|product|project|environment)\b"
)
_ABOUT_THE_MODEL = re.compile(
    r"(?:model|llm) (?:usage|args|kwargs|config|params|parameters|settings|info|roles|version)"
)
_PLACE = re.compile(rf"(?:{_ANSWER_WORD}|text)(?:[a-z]|\d|left|right)(?<!s)|(?:left|right|first|second){_ANSWER_WORD}?")
_MEASURES = (Role.LATENCY_MS, Role.LATENCY_S, Role.COST, Role.SCORE)


def model_of(column: str) -> str:
    """The model in a heading such as "gpt-4", "gpt-4 answer" or "Response (gpt-4)"."""
    match = _AFFIX.fullmatch(column)
    name = (match[1] or match[2]) if match else column
    return name if len(name) > 1 else column


def names_only_a_place(column: str) -> bool:
    """As "response1" does, under which each row may have another model's answer."""
    return bool(_PLACE.fullmatch(heading_key(column)))


def in_order_of_sides(table: Table, pair: list[int]) -> list[int]:
    """A vote for A is for "answer1", even where "answer2" comes first in the file."""
    last_steps = [table.columns[index].rpartition(".")[2] for index in pair]
    first, second = (ROLE_BY_NAME.get(heading_key(step)) for step in last_steps)
    is_reversed = first in (Role.ANSWER_B, Role.MODEL_B) and second in (Role.ANSWER_A, Role.MODEL_A)
    return pair[::-1] if is_reversed else pair


def find_answer_columns(table: Table, free: list[int]) -> list[int]:
    texts = {index: _texts_in(table, index) for index in free if _could_answer(table, index)}
    prose = [index for index, cells in texts.items() if not all(map(_is_datum, cells))]
    named = [index for index in (prose or texts) if _names_answers(table.columns[index])]
    unnamed = [index for index in _long_enough_to_answer(table, texts, prose) if index not in named]
    unnamed = [index for index in unnamed if not are_codes(texts[index])]
    named = [index for index in named if not (names_only_a_place(table.columns[index]) and are_codes(texts[index]))]
    by_place = [index for index in sorted(named + unnamed) if names_only_a_place(table.columns[index])]
    if len(by_place) > 1:  # Beside "Answer 1" and "Answer 2", a third answer would be "Answer 3".
        unnamed = [index for index in unnamed if index in by_place]
    if not named and len(unnamed) < 2:
        unnamed = []
        by_place = []
    if unnamed or by_place:
        guessed = ", ".join(quote(table.columns[index]) for index in sorted({*unnamed, *by_place}))
        table.warn(f"took {guessed} for models, each with its answers below it.")
    found = sorted(named + unnamed)
    doubtful = [index for index in texts if index in prose or _names_answers(table.columns[index])]
    doubtful += [index for index in free if index not in texts and _reads_like_answers(table, index)]
    for index in doubtful:
        if index not in found:
            warn_of_unused_column(table, index)
    return found


def _texts_in(table: Table, index: int) -> list[str]:
    """A row with several votes has been repeated for each, which would make its answers look like labels."""
    texts = list(map(cell_text, table.sampled(index)))
    return [text for text, _ in groupby(texts)] if table.is_spread else texts


def warn_of_unused_column(table: Table, index: int) -> None:
    column = quote(table.columns[index])
    table.warn(f"column {column} is left out, though it may hold answers.", code=Code.COLUMNS_UNCLEAR)


def _long_enough_to_answer(table: Table, texts: dict[int, list[str]], prose: list[int]) -> list[int]:
    length = {index: fmean(map(len, texts[index])) for index in prose}
    longest = max(length.values(), default=0)
    headings = {heading_key(table.columns[index]) for index in texts}
    if {"a", "b", "c"} <= headings and longest < 100:  # The options of a multiple-choice question.
        return []
    shortest = min(25, longest / 8)  # Beside long answers, a column of a word or two is a label.
    return [index for index in prose if length[index] >= shortest and not _is_label(texts[index])]


def find_measures(table: Table, answers: list[int], mapped: Mapping[int, Role]) -> dict[int, dict[Role, int]]:
    """For each answer column, the columns that describe it: "gpt-4 latency (ms)", or a bare "Latency" after each."""
    measures: dict[int, dict[Role, int]] = {index: {} for index in answers}
    models = {index: words(model_of(table.columns[index])) for index in answers}
    bare: dict[Role, dict[int, int]] = {role: {} for role in _MEASURES}
    for index, column in enumerate(table.columns):
        if index in answers or mapped.get(index) in (Role.IGNORE, Role.VARIABLE):
            continue
        role = ROLE_BY_NAME.get(heading_key(column))
        if role in _MEASURES and index > min(answers):
            answer_before = max(answer for answer in answers if answer < index)
            bare[role][answer_before] = index
            continue
        found = _measured(column, models)
        if len(found) == 1:
            answer, role = found[0]
            measures[answer][role] = index
    for role, columns in bare.items():
        if len(columns) == len(answers):
            for answer, index in columns.items():
                measures[answer].setdefault(role, index)
    return measures


def _measured(column: str, models: dict[int, list[str]]) -> list[tuple[int, Role]]:
    """The models that a heading could measure, by their whole name or else, as in "Claude score", by its start."""
    name = heading_key(column)
    for whole in (True, False):
        found = []
        for index, model in models.items():
            start = "".join(model if whole else model[:1])
            role = ROLE_BY_NAME.get(name.replace(start, "", 1))
            if start in name and role in _MEASURES:
                found.append((index, role))
        if found:
            return found
    return []


def _could_answer(table: Table, index: int) -> bool:
    column = table.columns[index]
    heading = " ".join(words(column))
    if not column or column.startswith("__") or _NOT_ANSWERS.search(heading):
        return False
    if _holds_calls(table, index):
        return False
    cells = table.sampled(index)
    if not names_a_model(column) and (are_ids(cells) or look_like_votes(column, cells)):
        return False
    if not names_a_model(column) and name_columns(cells, table.columns):
        return False
    if _ABOUT_THE_MODEL.fullmatch(heading):
        return False
    if ROLE_BY_NAME.get(heading_key(column)) not in (None, Role.ANSWER_A, Role.ANSWER_B, Role.MODEL_A, Role.MODEL_B):
        return False
    if _MAYBE_NOT_ANSWERS.search(heading):
        rest = heading_key(_MAYBE_NOT_ANSWERS.sub("", heading))
        beside_its_model = any(heading_key(model_of(other)) == rest for other in table.columns)
        names_no_model = _MAYBE_NOT_ANSWERS.fullmatch(model_of(heading))
        return _names_answers(column) and not beside_its_model and not names_no_model
    return _names_answers(column) or not any(isinstance(cell, list | dict) for cell in table.sampled(index))


def _holds_calls(table: Table, index: int) -> bool:
    """As "gpt-4 tool calls" does."""
    return "toolcalls" in heading_key(table.columns[index]) and all(map(is_nested, table.sampled(index)))


def _reads_like_answers(table: Table, index: int) -> bool:
    if _holds_calls(table, index):
        return bool(table.sampled(index))
    column = table.columns[index]
    texts = [cell for cell in table.sampled(index) if isinstance(cell, str)]
    if names_a_model(column):
        return any(" " in text for text in texts)
    heading = " ".join(words(column))
    return bool(_MAYBE_NOT_ANSWERS.search(heading)) and any(len(text) > 100 for text in texts)


def _names_answers(column: str) -> bool:
    return names_a_model(column) or bool(_AFFIX.fullmatch(column))


def _is_datum(text: str) -> bool:
    return is_number(text) or bool(re.fullmatch(r"true|false|yes|no|[\d\s:./+TZ%-]+", text.strip(), re.I))


def _is_label(cells: list[str]) -> bool:
    return len(cells) >= 4 and len(set(cells)) <= len(cells) / 2 and max(map(len, cells)) < 40
