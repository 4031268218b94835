"""AlpacaEval, MT-Bench, Arena-Hard and Chatbot Arena."""

from collections.abc import Iterator
from typing import Any

from exchange.readers.cells.messages import as_messages, content_text, is_plain_chat, split_turns, to_messages
from exchange.readers.cells.outcomes import to_winner
from exchange.readers.cells.values import cell_text, quote, to_number
from exchange.readers.files.documents import Record
from exchange.readers.problems import BadValue
from exchange.readers.records import Winner
from exchange.readers.tools.base import (
    LeftOut,
    ToolFormat,
    call_columns,
    dig,
    has_fields,
    items,
    prompt_columns,
    without,
)


def _annotation(record: Record) -> Iterator[Record]:
    preference = to_number(record.get("preference"))
    if preference is None or preference == -1:
        raise LeftOut("left out, because the judge gave no verdict.")
    if preference != 0 and not 1 <= preference <= 2:
        raise BadValue(f"the preference {quote(preference)} should be 0, or from 1 to 2.")
    if preference in (0, 1.5):
        winner = Winner.TIE
    elif preference < 1.5:
        winner = Winner.MODEL_A
    else:
        winner = Winner.MODEL_B
    # AlpacaEval's cross-annotations by people have the same fields, and an index for the annotator.
    by_person = "annotator_index" in record
    yield {
        "prompt": [record["instruction"]] if "instruction" in record else None,
        "input": record.get("input"),
        "topic": record.get("dataset"),
        "model_a": record.get("generator_1"),
        "model_b": record.get("generator_2", record.get("generator")),
        "answer_a": [record.get("output_1")],
        "answer_b": [record.get("output_2")],
        "winner": winner,
        "voter": record["annotator_index"] if by_person else record.get("annotator"),
        "source": "import" if by_person else "judge",
    }


def _output(record: Record) -> Iterator[Record]:
    yield record | {key: [record.get(key)] for key in ("instruction", "output")}


def _choices(record: Record) -> Iterator[Record]:
    for choice in items(record.get("choices")) or [None]:
        turns = dig(choice, "turns")
        if not isinstance(turns, list):
            raise BadValue("the answer has no choices with turns.")
        yield without(record, "choices") | {"answer": [content_text(turn) for turn in turns]}


def _messages_of_answer(record: Record) -> Iterator[Record]:
    """A system message here is one model's setting, and no part of the question that all were asked."""
    chat = split_turns(to_messages(as_messages(record.get("messages")) or []))
    texts = {"prompt": chat.turns, "answer": chat.replies}
    yield without(record, "messages") | texts | call_columns(tool_calls=chat.calls)


def _battle(record: Record) -> Iterator[Record]:
    other_fields = without(record, "conversation_a", "conversation_b")
    if record.get("conversation_a") is None and record.get("conversation_b") is None:  # Its texts were withheld.
        yield other_fields
        return
    messages_a = as_messages(record.get("conversation_a"))
    messages_b = as_messages(record.get("conversation_b"))
    if not messages_a or not messages_b:
        raise BadValue("conversation_a and conversation_b should both be lists of messages.")
    # Palate's own battles say how much of each conversation is fixed context.
    context = to_messages(as_messages(record.get("context")) or []) if "retired" in record else []
    left = split_turns(to_messages(messages_a)[len(context) :])
    right = split_turns(to_messages(messages_b)[len(context) :])
    left = left._replace(context=context + left.context)
    answers = {"answer_a": left.replies, "answer_b": right.replies}
    calls = call_columns(tool_calls_a=left.calls, tool_calls_b=right.calls)
    yield other_fields | prompt_columns(left) | answers | calls


def _judge_name(judge: Any) -> Any:
    return dig(judge, 0) if isinstance(judge, list) else judge


def _both_orders(first: Winner | None, second: Winner | None) -> str:
    if first is None or second is None:
        raise LeftOut("left out, because the judge gave no verdict.")
    return first if first == second else Winner.TIE


def _pair_judgment(record: Record) -> Iterator[Record]:
    sides = {"model_1": Winner.MODEL_A, "model_2": Winner.MODEL_B, "tie": Winner.TIE}
    first = sides.get(cell_text(record.get("g1_winner")))
    second = sides.get(cell_text(record.get("g2_winner")))
    yield {
        "prompt_id": record.get("question_id"),
        "model_a": record.get("model_1"),
        "model_b": record.get("model_2"),
        "winner": _both_orders(first, second),
        "voter": _judge_name(record.get("judge")),
        "source": "judge",
        "turn": record.get("turn"),
        "time": record.get("tstamp"),
    }


def _games(record: Record) -> Iterator[Record]:
    """The baseline is A in the first game and B in the second."""
    try:
        first = to_winner(dig(record, "games", 0, "score"), "", "")
        second = to_winner(dig(record, "games", 1, "score"), "", "")
    except BadValue:  # The file keeps whatever the judge wrote between the brackets.
        raise LeftOut("left out, because the judge gave no verdict.") from None
    swapped: dict[Winner | None, Winner] = {Winner.MODEL_A: Winner.MODEL_B, Winner.MODEL_B: Winner.MODEL_A}
    yield {
        "prompt_id": record.get("uid", record.get("question_id")),
        "topic": record.get("category"),
        "model_a": record.get("baseline") or "baseline",
        "model_b": record.get("model"),
        "winner": _both_orders(first, swapped.get(second, second)),
        "voter": _judge_name(record.get("judge")),
        "source": "judge",
    }


def _grade(_: Record) -> Iterator[Record]:
    raise LeftOut("left out, because it grades a single answer, and a vote compares two.")


def _review(_: Record) -> Iterator[Record]:
    raise LeftOut("left out, because it is a review that does not name its two models.")


def _task(record: Record) -> Iterator[Record]:
    """An instance's output is a reference, not a model's answer."""
    instances = items(record.get("instances")) or [None]
    shared = without(record, "instances")
    if len(instances) > 1:  # One id cannot name several prompts.
        shared = without(shared, "id")
    for instance in instances:
        yield shared | {"input": dig(instance, "input")}


def _is_task(record: Record) -> bool:
    return "instruction" in record and dig(record, "instances", 0, "input") is not None


def _has_choices(record: Record) -> bool:
    return dig(record, "choices", 0, "turns") is not None


def _is_battle(record: Record) -> bool:
    return is_plain_chat(record.get("conversation_a"))


FORMATS = [
    ToolFormat("AlpacaEval annotations", has_fields("instruction", "output_1", "preference"), _annotation),
    ToolFormat("AlpacaEval outputs", has_fields("instruction", "output", "generator"), _output),
    ToolFormat("MT-Bench or Arena-Hard answers", _has_choices, _choices),
    ToolFormat("Arena-Hard answers", has_fields("uid", "ans_id", "messages"), _messages_of_answer, reads_chats=True),
    ToolFormat("Chatbot Arena battles", _is_battle, _battle, reads_chats=True),
    ToolFormat("MT-Bench judgments", has_fields("g1_winner"), _pair_judgment),
    ToolFormat("Arena-Hard judgments", has_fields("judge", "games", "baseline"), _games),
    ToolFormat(
        "Arena-Hard judgments",
        has_fields("judge", "games"),
        _games,
        caveat='the file does not say which model the others were compared with, so it is called "baseline".',
    ),
    ToolFormat("MT-Bench grades", has_fields("judgment", "score", "model", "user_prompt"), _grade),
    ToolFormat("Vicuna reviews", has_fields("answer1_id", "answer2_id"), _review),
    ToolFormat("Self-Instruct tasks", _is_task, _task),
]
