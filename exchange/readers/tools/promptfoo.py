"""promptfoo's tests, configurations and results, as JSON or as a table."""

import re
from collections.abc import Iterator
from typing import Any

from exchange.readers.cells.messages import STEPS_AFTER_REQUEST, as_messages, replies_in, to_request
from exchange.readers.cells.reasoning import with_reasoning
from exchange.readers.cells.references import ASSERTIONS_OF_ANSWERS
from exchange.readers.cells.values import cell_text
from exchange.readers.cells.variables import fill_variables
from exchange.readers.files.documents import Numbered, Record
from exchange.readers.problems import BadValue
from exchange.readers.table import Table, is_blank
from exchange.readers.tools.base import LeftOut, Remark, ToolFormat, call_columns, dig, items, prompt_columns
from exchange.readers.tools.promptfoo_grid import Place, with_places
from exchange.readers.tools.promptfoo_thinking import take_thinking

_VARIABLE = re.compile(r"\{\{\s*([\w-]+)\s*\}\}")
_HEADING = re.compile(r"(?:\[([^\]\n]+)\] )?(?:\S+\.(?:txt|md|json|j2): )?(.*)", re.S)
_GRADE = re.compile(r"\[(PASS|FAIL|ERROR)\] ?(?:\(-?\d[^\n]*\)(?:\n\n|$))?")
_GRADING_COLUMNS = {"Status", "Score", "Named Scores", "Grader Reason", "Comment"}
_ESCAPED = re.compile(r"'(?:[\t\r]|[\s\u200b-\u200d]*[=+\-@])")
_END_OF_REASONING = Remark(
    "promptfoo does not mark where the reasoning ends, so Palate guessed it from the empty lines. "
    "Check these answers, or run promptfoo again with showThinking: false."
)


def _reference(test: Any) -> Record:
    """From the first assertion that gives a whole good answer."""
    variables = dig(test, "vars")
    for assertion in items(dig(test, "assert")):
        value = dig(assertion, "value")
        if dig(assertion, "type") not in ASSERTIONS_OF_ANSWERS or not isinstance(value, str):
            continue
        if "{{" in value:
            value = _filled_in(value, variables) if isinstance(variables, dict) else None
        if value and not value.startswith("file://"):
            return {"reference": value}
    return {}


def _filled_in(template: str, variables: Record) -> str | None:
    """None for a mere label, and for a template that needs more than its variables put in."""
    names = _VARIABLE.findall(template)
    needs_more = re.search(r"\{\{|\{%|\.\.\.$", _VARIABLE.sub("", template))
    if not names or needs_more or not variables.keys() >= set(names):
        return None
    return fill_variables(template, lambda name: cell_text(variables[name]), _VARIABLE)


def _result(record: Record) -> Iterator[Record | Remark]:
    output = dig(record, "response", "output")
    place: Place = record["place"]
    if output is None:  # `error` is also set when an assertion fails on a sound answer.
        raise LeftOut("left out, because the provider gave no answer.")
    asked = dig(record, "prompt", "raw")
    prompt = {"prompt": [place.prompt or asked]}
    has_further_steps = False
    if messages := as_messages(place.prompt or asked):
        chat, has_further_steps = to_request(messages)
        prompt = prompt_columns(chat)
    finish_reason = cell_text(dig(record, "response", "finishReason")).strip().lower()
    answer, remarks = _answer(output, is_cut_off=finish_reason == "length")
    yield _with_variables(prompt, place) | {
        "model": place.model,
        **answer,
        "latency_ms": record.get("latencyMs"),
        "cost": record.get("cost"),
        **_reference(record.get("testCase")),
    }
    yield from place.remarks + remarks
    if has_further_steps:
        raise LeftOut(STEPS_AFTER_REQUEST)


def _with_variables(prompt: Record, place: Place) -> Record:
    if not place.appended:
        return prompt
    *earlier, last = prompt["prompt"]
    return prompt | {"prompt": [*earlier, f"{cell_text(last)}\n\n{place.appended}"]}


def _answer(output: Any, *, is_cut_off: bool = False) -> tuple[Record, list[Remark]]:
    status = {"status": "truncated"} if is_cut_off else {}
    replies = replies_in(output)
    if len(replies) == 1 and replies[0].calls:
        return {"answer": [replies[0].text]} | call_columns(tool_calls=[replies[0].calls]) | status, []
    if not isinstance(output, str):
        return {"answer": [{"content": output}]} | status, []
    thought = take_thinking(output, is_cut_off=is_cut_off)
    answer = {"answer": [with_reasoning(thought.text, thought.reasoning)]}
    return answer | status, [_END_OF_REASONING] if thought.is_guess else []


def _test(record: Record) -> Iterator[Record]:
    variables = record.get("vars")
    if not isinstance(variables, dict):
        raise BadValue("the test has no vars.")
    templates = [template for template in items(record.get("templates")) if isinstance(template, str)]
    texts = [_filled_in(template, variables) for template in templates]
    reference = _reference(record)
    if any(texts):
        yield from ({"prompt": [text]} | reference for text in texts if text)
    elif len(variables) == 1:
        yield {"prompt": [*variables.values()]} | reference
    else:
        yield reference | variables


def tests_in(document: Record) -> list[Any] | None:
    """The tests of a configuration, each with the templates that it fills in."""
    if dig(document, "tests", 0, "vars") is None:
        return None
    shared = {"templates": document.get("prompts")}
    return [test | shared if isinstance(test, dict) else test for test in document["tests"]]


def results_table(table: Table) -> ToolFormat | None:
    """In a table of results the variables come first, then a column headed "[provider] template" for each pairing."""
    outputs = [index for index in range(len(table.headings)) if _holds_outputs(table, index)]
    if not outputs:
        return None
    matches = {index: _HEADING.fullmatch(table.headings[index]) for index in outputs}
    headings = {index: match.groups() for index, match in matches.items() if match}
    has_several_templates = len({label for _, label in headings.values()}) > 1
    inputs = _variable_columns(table, outputs)

    def results(rows: Numbered) -> Numbered:
        for number, row in rows:
            cells = list(map(_unescaped, row["cells"]))
            variables = {table.columns[index]: cell_text(cells[index]) for index in inputs}
            for index, (provider, label) in headings.items():
                prompt = _filled_in(label, variables)
                if prompt is None:
                    table.warn("the prompt's template cannot be filled in, so its variables stand for it.")
                    prompt = "\n\n".join(text for text in variables.values() if text)
                    if has_several_templates:
                        provider = f"{provider or ''} {label[:100]}"
                result = {
                    "testIdx": number,
                    "promptIdx": index,
                    "provider": provider,
                    "prompt": {"raw": prompt, "label": label},
                    "vars": variables,
                    "output": cell_text(cells[index]),
                    "grade": _status(table, cells, index),
                }
                yield number, result

    return ToolFormat("promptfoo results", bool, _table_result, lambda rows: with_places(results(rows)))


def _table_result(result: Record) -> Iterator[Record | Remark]:
    if is_blank(result["output"]):
        return
    place: Place = result["place"]
    prompt = {"prompt": [place.prompt or result["prompt"]["raw"]]}
    answer, remarks = _output(result["output"], result["grade"])
    yield _with_variables(prompt, place) | {"model": place.model} | answer
    yield from place.remarks + remarks


def _unescaped(cell: Any) -> Any:
    """promptfoo puts an apostrophe before whatever a spreadsheet would run."""
    return cell[1:] if isinstance(cell, str) and _ESCAPED.match(cell) else cell


def _variable_columns(table: Table, outputs: list[int]) -> list[int]:
    others = [index for index in range(len(table.columns)) if index not in outputs]
    not_variables = {"Description", "RESULT"}
    if "Grader Reason" in table.columns:
        not_variables |= _GRADING_COLUMNS - set(_VARIABLE.findall(" ".join(table.headings)))
    variables = [index for index in others if table.columns[index] not in not_variables]
    before_outputs = [index for index in variables if index < outputs[0]]
    return before_outputs or variables


def _holds_outputs(table: Table, index: int) -> bool:
    heading = table.headings[index]
    if _VARIABLE.search(heading) or (re.match(r"\[.+\] \S", heading) and "Grader Reason" in table.columns):
        return True
    cells = table.sampled(index) if heading.startswith("[") else []
    return bool(cells) and all(_GRADE.match(cell_text(cell)) for cell in cells)


def _status(table: Table, cells: list[Any], output: int) -> str:
    """From one of the two columns after the output."""
    for index in range(output + 1, min(output + 3, len(cells))):
        if table.columns[index] == "Status":
            return cell_text(cells[index])
    return ""


def _output(text: str, status: str) -> tuple[Record, list[Remark]]:
    """Older versions wrap the answer in its grade and the grader's reasons."""
    if grade := _GRADE.match(text):
        status = grade[1]
        text = text[grade.end() :]
        text = re.split(r"\n\n(?:Pass|Fail) Reason: ", text)[0]
        if status == "FAIL" and "\n---\n" in text:
            text = text.partition("\n---\n")[2]
    if status == "ERROR":
        return {"answer": [""], "status": "failed"}, []
    return _answer(text)


def _is_result(record: Record) -> bool:
    return dig(record, "prompt", "raw") is not None


FORMATS = [
    ToolFormat("promptfoo results", _is_result, _result, with_places, reads_chats=True),
    ToolFormat("promptfoo tests", lambda record: isinstance(record.get("vars"), dict), _test),
]
