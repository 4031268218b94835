"""Open WebUI's feedback export, which records thumbs on single answers, not battles."""

from collections.abc import Iterator
from itertools import islice
from typing import Any

from exchange.readers import limits
from exchange.readers.cells.messages import content_text
from exchange.readers.cells.values import cell_text
from exchange.readers.tools.base import LeftOut, Numbered, Record, ToolFormat, dig, items

_RATINGS = {"1": 1, "0": 0, "-1": -1, "1.0": 1, "0.0": 0, "-1.0": -1}


def _history(thumb: Record) -> Any:
    chat = dig(thumb, "snapshot", "chat")
    return dig(chat, "chat", "history", "messages") or dig(chat, "history", "messages")


def _question_id(thumb: Record) -> str:
    return cell_text(dig(_history(thumb), cell_text(dig(thumb, "meta", "message_id")), "parentId"))


def _model(thumb: Record) -> str:
    return cell_text(dig(thumb, "data", "model_id"))


def _rivals(thumb: Record) -> set[str]:
    return set(map(cell_text, items(dig(thumb, "data", "sibling_model_ids")))) - {_model(thumb)}


def _battles(thumbs: Numbered) -> Numbered:
    """Thumbs by one person on the answers to one message are one battle."""
    battles: dict[tuple[str, ...], tuple[int, Record]] = {}
    for number, thumb in thumbs:
        chat = cell_text(dig(thumb, "meta", "chat_id")) or f"#{number}"
        place = _question_id(thumb) or cell_text(dig(thumb, "meta", "message_index"))
        key = (cell_text(thumb.get("user_id")), chat, place, *sorted({_model(thumb), *_rivals(thumb)}))
        while _model(thumb) in battles.get(key, (0, {}))[1]:  # A second thumb on one model is another battle.
            key += (str(number),)
        battles.setdefault(key, (number, {}))[1][_model(thumb)] = thumb
    return iter(battles.values())


def _ancestors(history: Any, message_id: str) -> Iterator[Record]:
    while isinstance(message := dig(history, message_id), dict):
        yield {"role": message.get("role"), "content": message.get("content")}
        message_id = cell_text(message.get("parentId"))


def _texts(thumb: Record, models: tuple[str, str]) -> Record:
    history, question = _history(thumb), _question_id(thumb)
    chain = list(islice(_ancestors(history, question), 2 * limits.TURNS + 3))
    if not chain:
        return {}
    ids = [*items(dig(history, question, "childrenIds")), dig(thumb, "meta", "message_id")]
    replies = {
        cell_text(dig(reply, "selectedModelId") or dig(reply, "model")): [content_text(dig(reply, "content"))]
        for reply in (dig(history, cell_text(child)) for child in ids)
    }
    prompt = {"prompt": [content_text(chain[0]["content"])], "context": chain[:0:-1]}
    return prompt | {"answer_a": replies.get(models[0]), "answer_b": replies.get(models[1])}


def _votes(battle: Record) -> Iterator[Record]:
    ratings = {model: _RATINGS.get(cell_text(dig(thumb, "data", "rating"))) for model, thumb in battle.items()}
    pairs = {(min(m, r), max(m, r)): t for m, t in battle.items() if ratings[m] is not None for r in _rivals(t)}
    if not pairs:
        raise LeftOut("it does not rate a model against a different one")
    for (left, right), thumb in sorted(pairs.items()):
        a, b = ratings.get(left) or 0, ratings.get(right) or 0
        yield {
            "voter": dig(thumb, "user", "email") or thumb.get("user_id"),
            "source": "import",
            "model_a": left,
            "model_b": right,
            "winner": "model_a" if a > b else "model_b" if b > a else "both_bad" if a < 0 else "tie",
            "topic": dig(thumb, "data", "tags", 0),
            "comment": dig(thumb, "data", "comment"),
            "time": thumb.get("created_at"),
        } | _texts(thumb, (left, right))


def _flat_battles(rows: Numbered) -> Numbered:
    """The CSV export spreads `data` over columns, and has no texts."""

    def nested(row: Record) -> Record:
        siblings = [name for name in cell_text(row.get("sibling_model_ids")).split(";") if name]
        return row | {"data": row | {"sibling_model_ids": siblings}, "meta": {"chat_id": row.get("chat_id")}}

    return _battles((number, nested(row)) for number, row in rows)


FORMATS = [
    ToolFormat("Open WebUI feedback", lambda r: bool(_model(r)) and "rating" in r["data"], _votes, _battles),
    ToolFormat(
        "Open WebUI feedback",
        lambda r: {"model_id", "sibling_model_ids", "rating"} <= r.keys(),
        _votes,
        _flat_battles,
        caveat="this export has no texts, and two thumbs in one battle may count as two votes. Prefer the JSON export.",
    ),
]
