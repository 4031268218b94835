"""AlpacaEval, MT-Bench, Arena-Hard and Chatbot Arena."""

from collections.abc import Iterator
from typing import Any

from exchange.readers.cells.messages import as_messages, content_text, split_turns, to_messages
from exchange.readers.cells.outcomes import to_winner
from exchange.readers.cells.values import cell_text, quote, to_number
from exchange.readers.records import Winner
from exchange.readers.table import BadValue
from exchange.readers.tools.base import LeftOut, Record, ToolFormat, dig, items, prompt_columns, without


def _annotation(record: Record) -> Iterator[Record]:
    preference = to_number(record.get("preference"))
    if preference is None or preference == -1:
        raise LeftOut("the judge gave no verdict")
    if preference != 0 and not 1 <= preference <= 2:
        raise BadValue(f"the preference {quote(preference)} should be 0, or from 1 to 2.")
    winner = "tie" if preference in (0, 1.5) else "model_a" if preference < 1.5 else "model_b"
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
        if not isinstance(turns := dig(choice, "turns"), list):
            raise BadValue("the answer has no choices with turns.")
        yield without(record, "choices") | {"answer": [content_text(turn) for turn in turns]}


def _messages_of_answer(record: Record) -> Iterator[Record]:
    """A system message here is one model's setting, and no part of the question that all were asked."""
    chat = split_turns(to_messages(as_messages(record.get("messages")) or []))
    yield without(record, "messages") | {"prompt": chat.turns, "answer": chat.replies}


def _battle(record: Record) -> Iterator[Record]:
    if record.get("conversation_a") is None and record.get("conversation_b") is None:  # Its texts were withheld.
        yield without(record, "conversation_a", "conversation_b")
        return
    sides = [as_messages(record.get(key)) for key in ("conversation_a", "conversation_b")]
    if not sides[0] or not sides[1]:
        raise BadValue("conversation_a and conversation_b should both be lists of messages.")
    left, right = (split_turns(to_messages(side or [])) for side in sides)
    columns = prompt_columns(left) | {"answer_a": left.replies, "answer_b": right.replies}
    yield without(record, "conversation_a", "conversation_b") | columns


def _judge_name(judge: Any) -> Any:
    return dig(judge, 0) if isinstance(judge, list) else judge


def _both_orders(first: Winner | None, second: Winner | None) -> str:
    if first is None or second is None:
        raise LeftOut("the judge gave no verdict")
    return first if first == second else Winner.TIE


def _pair_judgment(record: Record) -> Iterator[Record]:
    sides = {"model_1": Winner.MODEL_A, "model_2": Winner.MODEL_B, "tie": Winner.TIE}
    yield {
        "prompt_id": record.get("question_id"),
        "model_a": record.get("model_1"),
        "model_b": record.get("model_2"),
        "winner": _both_orders(*(sides.get(cell_text(record.get(game))) for game in ("g1_winner", "g2_winner"))),
        "voter": _judge_name(record.get("judge")),
        "source": "judge",
        "turn": record.get("turn"),
        "time": record.get("tstamp"),
    }


def _games(record: Record) -> Iterator[Record]:
    """The baseline is A in the first game and B in the second."""
    try:
        first, second = (to_winner(dig(record, "games", game, "score"), "", "") for game in (0, 1))
    except BadValue:  # The file keeps whatever the judge wrote between the brackets.
        raise LeftOut("the judge gave no verdict") from None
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
    raise LeftOut("it grades a single answer, and a vote compares two")


def _review(_: Record) -> Iterator[Record]:
    raise LeftOut("it is a review that does not name its two models")


def _task(record: Record) -> Iterator[Record]:
    """An instance's output is a reference, not a model's answer."""
    instances = items(record.get("instances")) or [None]
    for instance in instances:
        yield without(record, "instances", "id" if len(instances) > 1 else "") | {"input": dig(instance, "input")}


FORMATS = [
    ToolFormat("AlpacaEval annotations", lambda r: {"instruction", "output_1", "preference"} <= r.keys(), _annotation),
    ToolFormat("AlpacaEval outputs", lambda r: {"instruction", "output", "generator"} <= r.keys(), _output),
    ToolFormat("MT-Bench or Arena-Hard answers", lambda r: dig(r, "choices", 0, "turns") is not None, _choices),
    ToolFormat("Arena-Hard answers", lambda r: {"uid", "ans_id", "messages"} <= r.keys(), _messages_of_answer),
    ToolFormat("Chatbot Arena battles", lambda r: bool(as_messages(r.get("conversation_a"))), _battle),
    ToolFormat("MT-Bench judgments", lambda r: "g1_winner" in r, _pair_judgment),
    ToolFormat("Arena-Hard judgments", lambda r: {"judge", "games", "baseline"} <= r.keys(), _games),
    ToolFormat(
        "Arena-Hard judgments",
        lambda r: {"judge", "games"} <= r.keys(),
        _games,
        caveat='the file does not say which model the others were compared with, so it is called "baseline".',
    ),
    ToolFormat("MT-Bench grades", lambda r: {"judgment", "score", "model", "user_prompt"} <= r.keys(), _grade),
    ToolFormat("Vicuna reviews", lambda r: {"answer1_id", "answer2_id"} <= r.keys(), _review),
    ToolFormat(
        "Self-Instruct tasks", lambda r: "instruction" in r and dig(r, "instances", 0, "input") is not None, _task
    ),
]
