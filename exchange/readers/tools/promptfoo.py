"""promptfoo's tests, configurations and results, as JSON or as a table."""

import re
from collections.abc import Iterator
from typing import Any

from exchange.readers import limits
from exchange.readers.cells.messages import as_messages, to_conversation
from exchange.readers.cells.values import cell_text
from exchange.readers.files.documents import Record
from exchange.readers.problems import BadValue
from exchange.readers.table import Table, is_blank
from exchange.readers.tools.base import LeftOut, ToolFormat, dig, items, prompt_columns

_VARIABLE = re.compile(r"\{\{\s*([\w-]+)\s*\}\}")
_HEADING = re.compile(r"(?:\[([^\]\n]+)\] )?(?:\S+\.(?:txt|md|json|j2): )?(.*)", re.S)
_GRADE = re.compile(r"\[(PASS|FAIL|ERROR)\] ?(?:\(-?\d[^\n]*\)(?:\n\n|$))?")


def _prompt(text: Any) -> Record:
    messages = as_messages(text)
    return prompt_columns(to_conversation(messages)) if messages else {"prompt": [text]}


def _filled_in(template: str, variables: Record) -> str | None:
    """None for a mere label, and for a template that needs more than its variables put in."""
    names = _VARIABLE.findall(template)
    needs_more = re.search(r"\{\{|\{%|\.\.\.$", _VARIABLE.sub("", template))
    if not names or needs_more or not variables.keys() >= set(names):
        return None
    texts = {name: cell_text(variables[name]) for name in set(names)}
    if sum(len(texts[name]) for name in names) > limits.CELL_CHARS:
        raise BadValue(f"a text is longer than the limit of {limits.CELL_CHARS:,} characters.")
    return _VARIABLE.sub(lambda name: texts[name[1]], template)


def _result(record: Record) -> Iterator[Record]:
    output = dig(record, "response", "output")
    provider = record.get("provider")
    if output is None:  # `error` is also set when an assertion fails on a sound answer.
        raise LeftOut("left out, because the provider gave no answer.")
    yield _prompt(dig(record, "prompt", "raw")) | {
        "model": dig(provider, "label") or dig(provider, "id") or provider,
        "answer": [output if isinstance(output, str) else {"content": output}],
        "latency_ms": record.get("latencyMs"),
        "cost": record.get("cost"),
    }


def _test(record: Record) -> Iterator[Record]:
    variables = record.get("vars")
    if not isinstance(variables, dict):
        raise BadValue("the test has no vars.")
    templates = [template for template in items(record.get("templates")) if isinstance(template, str)]
    texts = [_filled_in(template, variables) for template in templates]
    if any(texts):
        yield from ({"prompt": [text]} for text in texts if text)
    elif len(variables) == 1:
        yield {"prompt": [*variables.values()]}
    else:
        yield variables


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

    def flatten(record: Record) -> Iterator[Record]:
        cells = record["cells"]
        variables = {table.columns[index]: cell_text(cells[index]) for index in inputs}
        for index, (provider, label) in headings.items():
            prompt = _filled_in(label, variables)
            if prompt is None:
                table.warn("the prompt's template cannot be filled in, so its variables stand for it.")
                prompt = "\n\n".join(text for text in variables.values() if text)
                if has_several_templates:
                    provider = f"{provider or ''} {label[:100]}"
            if not is_blank(cells[index]):
                answer = _output(cell_text(cells[index]), _status(table, cells, index))
                yield {"prompt": [prompt], "model": provider} | answer

    return ToolFormat("promptfoo results", bool, flatten)


def _variable_columns(table: Table, outputs: list[int]) -> list[int]:
    others = [index for index in range(len(table.columns)) if index not in outputs]
    variables = [index for index in others if table.columns[index] not in ("Description", "RESULT")]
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


def _output(text: str, status: str) -> Record:
    """Older versions wrap the answer in its grade and the grader's reasons."""
    if grade := _GRADE.match(text):
        status = grade[1]
        text = text[grade.end() :]
        text = re.split(r"\n\n(?:Pass|Fail) Reason: ", text)[0]
        if status == "FAIL" and "\n---\n" in text:
            text = text.partition("\n---\n")[2]
    return {"answer": [""], "status": "failed"} if status == "ERROR" else {"answer": [text]}


FORMATS = [
    ToolFormat("promptfoo results", lambda record: dig(record, "prompt", "raw") is not None, _result),
    ToolFormat("promptfoo tests", lambda record: isinstance(record.get("vars"), dict), _test),
]
