"""Naming the model behind answers whose file does not."""

from dataclasses import replace

from exchange.readers import limits
from exchange.readers.cells.values import shorten
from exchange.readers.problems import Code, ReadError
from exchange.readers.records import AnswerRow, PromptRow
from exchange.readers.rows.collecting import TableInProgress


def name_after_sheets(parts: list[TableInProgress]) -> None:
    """Several sheets of unnamed answers to the same prompts are a sheet for each model."""
    unnamed = [part for part in parts if part.table.sheet and _models_in(part) == {""}]
    for name in {part.table.name for part in unnamed}:
        sheets = [part for part in unnamed if part.table.name == name]
        if len(sheets) < 2 or not set.intersection(*map(_prompts_answered, sheets)):
            continue
        for part in sheets:
            model = shorten(" ".join(part.table.sheet.split()), limits.NAME_CHARS)
            part.found.answers = [replace(answer, model=model) for answer in part.found.answers]
            part.table.warn("took the sheet's name for the model that wrote its answers.")


def name_after_option(parts: list[TableInProgress]) -> None:
    """The model option names unnamed answers. Where all are named, and by one model, it renames that model."""
    for model in dict.fromkeys(part.options.model for part in parts):
        group = [part for part in parts if part.options.model == model and part.found.answers]
        named = set[str]().union(*map(_models_in, group))
        for part in group:
            part.report.needs_model = "" in _models_in(part)
            if model:
                _give_name(part, model, named)
            elif part.report.needs_model and not part.options.needs_no_authors:
                _keep_prompts_only(part)


def _keep_prompts_only(part: TableInProgress) -> None:
    """Chats that end in tool calls make a set of prompts too, so they need no model's name."""
    unnamed = [answer for answer in part.found.answers if not answer.model]
    if not all(answer.former and not answer.former.replies for answer in unnamed):
        raise _unnamed(part)
    for answer in unnamed:
        request = _as_request(answer)
        part.found.prompts.append(request)
        if answer.former and request.context_calls:
            part.found.former_prompts.append((request, answer.former.prompt))
    part.found.answers = [answer for answer in part.found.answers if answer.model]
    if any(answer.tool_calls for answer in unnamed):
        message = "the tool calls that end its chats are left out, as no model is named."
        part.table.warn(message, code=Code.MODEL_UNNAMED)


def _as_request(answer: AnswerRow) -> PromptRow:
    """The last turn, with all before it as its context."""
    prompt = answer.prompt
    context = list(prompt.context)
    calls = list(prompt.context_calls or [()] * len(context))
    for turn, reply, made in zip(prompt.turns[:-1], answer.replies, answer.tool_calls, strict=False):
        context += [("user", turn), ("assistant", reply)]
        calls += [(), made]
    context_calls = tuple(calls) if any(calls) else ()
    return replace(prompt, turns=prompt.turns[-1:], context=tuple(context), context_calls=context_calls)


def _give_name(part: TableInProgress, model: str, named: set[str]) -> None:
    answers = part.found.answers
    if len(named) == 1:
        part.found.answers = [replace(answer, model=model) for answer in answers]
    elif part.report.needs_model:
        part.found.answers = [replace(answer, model=answer.model or model) for answer in answers]
    elif "" not in named:
        part.table.warn(f"the answers name their own models, so {model} is not used.")


def _unnamed(part: TableInProgress) -> ReadError:
    if _models_in(part) == {""}:
        place = part.table.title
    else:
        place = next(answer.where for answer in part.found.answers if not answer.model)
    return ReadError(f"{place}: no model is named.", Code.MODEL_UNNAMED, part.report)


def _models_in(part: TableInProgress) -> set[str]:
    return {answer.model for answer in part.found.answers}


def _prompts_answered(part: TableInProgress) -> set[object]:
    return {answer.prompt.turns or answer.prompt.prompt_id for answer in part.found.answers}
