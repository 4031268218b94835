"""promptfoo's tests, configurations and results, as JSON or as a table."""

import re
from collections.abc import Iterator
from typing import Any

from exchange.readers import limits
from exchange.readers.cells.messages import as_messages, to_conversation
from exchange.readers.cells.values import cell_text
from exchange.readers.table import BadValue, Table, is_blank
from exchange.readers.tools.base import LeftOut, Record, ToolFormat, dig, items, prompt_columns

_VARIABLE = re.compile(r"\{\{\s*([\w-]+)\s*\}\}")
_HEADING = re.compile(r"(?:\[([^\]\n]+)\] )?(?:\S+\.(?:txt|md|json|j2): )?(.*)", re.S)
_GRADE = re.compile(r"\[(PASS|FAIL|ERROR)\] ?(?:\(-?\d[^\n]*\)(?:\n\n|$))?")


def _prompt(text: Any) -> Record:
    messages = as_messages(text)
    return prompt_columns(to_conversation(messages)) if messages else {"prompt": [text]}


def _filled_in(template: str, variables: Record) -> str | None:
    """None for a mere label, and for a template that needs more than its variables put in."""
    names = _VARIABLE.findall(template)
    if not names or re.search(r"\{\{|\{%|\.\.\.$", _VARIABLE.sub("", template)) or not variables.keys() >= set(names):
        return None
    texts = {name: cell_text(variables[name]) for name in set(names)}
    if sum(len(texts[name]) for name in names) > limits.CELL_CHARS:
        raise BadValue(f"a text is longer than the limit of {limits.CELL_CHARS:,} characters.")
    return _VARIABLE.sub(lambda name: texts[name[1]], template)


def _result(record: Record) -> Iterator[Record]:
    output, provider = dig(record, "response", "output"), record.get("provider")
    if output is None:  # `error` is also set when an assertion fails on a sound answer.
        raise LeftOut("the provider gave no answer")
    yield _prompt(dig(record, "prompt", "raw")) | {
        "model": dig(provider, "label") or dig(provider, "id") or provider,
        "answer": [output if isinstance(output, str) else {"content": output}],
        "latency_ms": record.get("latencyMs"),
        "cost": record.get("cost"),
    }


def _test(record: Record) -> Iterator[Record]:
    if not isinstance(variables := record.get("vars"), dict):
        raise BadValue("the test has no vars.")
    texts = [
        _filled_in(template, variables) for template in items(record.get("templates")) if isinstance(template, str)
    ]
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
    headings = {index: match.groups() for index in outputs if (match := _HEADING.fullmatch(table.headings[index]))}
    several = len({label for _, label in headings.values()}) > 1
    inputs = [i for i, name in enumerate(table.columns) if i not in outputs and name not in ("Description", "RESULT")]
    inputs = [index for index in inputs if index < outputs[0]] or inputs

    def flatten(record: Record) -> Iterator[Record]:
        cells = record["cells"]
        variables = {table.columns[index]: cell_text(cells[index]) for index in inputs}
        for index, (provider, label) in headings.items():
            if (prompt := _filled_in(label, variables)) is None:
                table.warn("the prompt's template cannot be filled in, so its variables stand for it.")
                prompt = "\n\n".join(text for text in variables.values() if text)
                provider = f"{provider or ''} {label[:100]}" if several else provider
            if not is_blank(cells[index]):
                yield {"prompt": [prompt], "model": provider} | _output(
                    cell_text(cells[index]), _status(table, cells, index)
                )

    return ToolFormat("promptfoo results", bool, flatten)


def _holds_outputs(table: Table, index: int) -> bool:
    heading = table.headings[index]
    if _VARIABLE.search(heading) or (re.match(r"\[.+\] \S", heading) and "Grader Reason" in table.columns):
        return True
    cells = table.sampled(index) if heading.startswith("[") else []
    return bool(cells) and all(_GRADE.match(cell_text(cell)) for cell in cells)


def _status(table: Table, cells: list[Any], output: int) -> str:
    beside = [index for index in range(output + 1, min(output + 3, len(cells))) if table.columns[index] == "Status"]
    return cell_text(cells[beside[0]]) if beside else ""


def _output(text: str, status: str) -> Record:
    """Older versions wrap the answer in its grade and the grader's reasons."""
    if grade := _GRADE.match(text):
        status, text = grade[1], text[grade.end() :]
        text = re.split(r"\n\n(?:Pass|Fail) Reason: ", text)[0]
        if status == "FAIL" and "\n---\n" in text:
            text = text.partition("\n---\n")[2]
    return {"answer": [""], "status": "failed"} if status == "ERROR" else {"answer": [text]}


FORMATS = [
    ToolFormat("promptfoo results", lambda r: dig(r, "prompt", "raw") is not None, _result),
    ToolFormat("promptfoo tests", lambda r: isinstance(r.get("vars"), dict), _test),
]
