"""Open WebUI's feedback export, which records thumbs on single answers, not battles."""

from collections.abc import Iterator
from itertools import islice
from typing import Any

from exchange.readers import limits
from exchange.readers.cells.messages import content_text
from exchange.readers.cells.reasoning import with_reasoning
from exchange.readers.cells.values import cell_text
from exchange.readers.files.documents import Numbered, Record
from exchange.readers.records import Winner
from exchange.readers.tools.base import FORMER, LeftOut, ToolFormat, dig, has_fields, items
from exchange.readers.tools.openwebui_chats import to_node

_RATINGS = {"1": 1, "0": 0, "-1": -1, "1.0": 1, "0.0": 0, "-1.0": -1}


def _history(thumb: Record) -> Any:
    chat = dig(thumb, "snapshot", "chat")
    return dig(chat, "chat", "history", "messages") or dig(chat, "history", "messages")


def _question_id(thumb: Record) -> str:
    answer_id = cell_text(dig(thumb, "meta", "message_id"))
    return cell_text(dig(_history(thumb), answer_id, "parentId"))


def _model(thumb: Record) -> str:
    return cell_text(dig(thumb, "data", "model_id"))


def _rivals(thumb: Record) -> set[str]:
    siblings = items(dig(thumb, "data", "sibling_model_ids"))
    return set(map(cell_text, siblings)) - {_model(thumb)}


def _battles(thumbs: Numbered) -> Numbered:
    """Thumbs by one person on the answers to one message are one battle, which holds each model's thumb."""
    battles: dict[tuple[str, ...], Record] = {}
    first_numbers = []
    for number, thumb in thumbs:
        model = _model(thumb)
        chat = cell_text(dig(thumb, "meta", "chat_id")) or f"#{number}"
        place = _question_id(thumb) or cell_text(dig(thumb, "meta", "message_index"))
        models = sorted({model, *_rivals(thumb)})
        key = (cell_text(thumb.get("user_id")), chat, place, *models)
        while model in battles.get(key, {}):  # A second thumb on one model is another battle.
            key += (str(number),)
        if key not in battles:
            battles[key] = {}
            first_numbers.append(number)
        battles[key][model] = thumb
    return zip(first_numbers, battles.values(), strict=True)


def _ancestors(history: Any, message_id: str) -> Iterator[Record]:
    while isinstance(message := dig(history, message_id), dict):
        yield message
        message_id = cell_text(message.get("parentId"))


def _texts(thumb: Record, left: str, right: str) -> tuple[Record, Record]:
    """The columns of the texts; and the same with each message's bare content, from which a vote's key is made."""
    history = _history(thumb)
    question_id = _question_id(thumb)
    newest_first = list(islice(_ancestors(history, question_id), 2 * limits.TURNS + 3))
    if not newest_first:
        return {}, {}
    *earlier, question = reversed(newest_first)
    reply_ids = [*items(dig(history, question_id, "childrenIds")), dig(thumb, "meta", "message_id")]
    replies = {}
    contents = {}
    for reply_id in reply_ids:
        message = dig(history, cell_text(reply_id))
        reply = to_node(message)
        replies[reply.model] = [with_reasoning(reply.text, reply.reasoning)]
        contents[reply.model] = [content_text(dig(message, "content"))]
    texts = {
        "prompt": [content_text(question.get("content"))],
        "context": [{"role": message.get("role"), "content": to_node(message).text} for message in earlier],
        "answer_a": replies.get(left),
        "answer_b": replies.get(right),
    }
    return texts, texts | {
        "context": [{"role": message.get("role"), "content": message.get("content")} for message in earlier],
        "answer_a": contents.get(left),
        "answer_b": contents.get(right),
    }


def _winner(left_rating: int, right_rating: int) -> Winner:
    if left_rating > right_rating:
        return Winner.MODEL_A
    if right_rating > left_rating:
        return Winner.MODEL_B
    return Winner.BOTH_BAD if left_rating < 0 else Winner.TIE


def _votes(battle: Record) -> Iterator[Record]:
    ratings = {model: _RATINGS.get(cell_text(dig(thumb, "data", "rating"))) for model, thumb in battle.items()}
    pairs: dict[tuple[str, str], Record] = {}
    for model, thumb in battle.items():
        if ratings[model] is not None:
            pairs |= {(min(model, rival), max(model, rival)): thumb for rival in _rivals(thumb)}
    if not pairs:
        raise LeftOut("left out, because it does not rate a model against a different one.")
    for (left, right), thumb in sorted(pairs.items()):
        vote = {
            "voter": dig(thumb, "user", "email") or thumb.get("user_id"),
            "source": "import",
            "model_a": left,
            "model_b": right,
            "winner": _winner(ratings.get(left) or 0, ratings.get(right) or 0),
            "topic": dig(thumb, "data", "tags", 0),
            "comment": dig(thumb, "data", "comment"),
            "time": thumb.get("created_at"),
        }
        texts, bare = _texts(thumb, left, right)
        yield vote | texts | {FORMER: vote | bare}


def _flat_battles(rows: Numbered) -> Numbered:
    """The CSV export spreads `data` over columns, and has no texts."""

    def nested(row: Record) -> Record:
        siblings = [name for name in cell_text(row.get("sibling_model_ids")).split(";") if name]
        return row | {"data": row | {"sibling_model_ids": siblings}, "meta": {"chat_id": row.get("chat_id")}}

    return _battles((number, nested(row)) for number, row in rows)


def _is_thumb(record: Record) -> bool:
    return bool(_model(record)) and "rating" in record["data"]


FORMATS = [
    ToolFormat("Open WebUI feedback", _is_thumb, _votes, _battles),
    ToolFormat(
        "Open WebUI feedback",
        has_fields("model_id", "sibling_model_ids", "rating"),
        _votes,
        _flat_battles,
        caveat="this export has no texts, and two thumbs in one battle may count as two votes. Prefer the JSON export.",
    ),
]
