"""Votes in the shapes that other tools read: Chatbot Arena's battles, and pairs for preference tuning."""

from collections.abc import Iterator
from typing import Any

from exchange.exports.tables import PROMPT_EXTRAS, Row, Table
from exchange.readers.records import Winner
from providers.conversations import Message
from studies.models import Attachment, Prompt

Messages = list[dict[str, Any]]

WINNING_AND_LOSING_SIDE = {Winner.MODEL_A: ("a", "b"), Winner.MODEL_B: ("b", "a")}


def battles_table(votes: Table) -> Table:
    columns = ("question_id", "model_a", "model_b", "winner", "judge", "conversation_a", "conversation_b", "turn")
    rows = (_battle(vote) for vote in votes.rows if vote["model_a"])
    our_own = ("category", "source", "ballot_id", "excluded", "group")
    for_ranking = ("length_percentile", "usual_style_gap", "head_start")
    of_the_prompt = ("context", *PROMPT_EXTRAS)
    return Table("battles", (*columns, "anony", "tstamp", *our_own, *for_ranking, *of_the_prompt), rows)


def pairs_table(votes: Table) -> Table:
    columns = ("prompt", "chosen", "rejected", "chosen_model", "rejected_model", "voter", "source", "topic")
    return Table("pairs", (*columns, "ballot_id", "excluded", "group", "prompt_id", *PROMPT_EXTRAS), _pairs(votes))


def _battle(vote: Row) -> Row:
    left = _conversation(vote, "a")
    right = _conversation(vote, "b")
    has_both = bool(left and right)
    return {
        **vote,
        "question_id": vote["prompt_id"],
        "winner": "tie (bothbad)" if vote["winner"] == Winner.BOTH_BAD else vote["winner"],
        "judge": vote["voter"],
        "conversation_a": left if has_both else None,
        "conversation_b": right if has_both else None,
        "anony": True,
        "tstamp": vote["time"].timestamp() if vote["time"] else None,
        "category": vote["topic"],
    }


def _pairs(votes: Table) -> Iterator[Row]:
    for vote in votes.rows:
        if vote["winner"] not in WINNING_AND_LOSING_SIDE:
            continue
        winner, loser = WINNING_AND_LOSING_SIDE[vote["winner"]]
        chosen = _conversation(vote, winner)
        rejected = _conversation(vote, loser)
        if chosen and rejected and chosen != rejected:
            shared = len(_prompt_of(vote).conversation(1).to_json())  # The two part after the first question.
            yield {
                **vote,
                "prompt": chosen[:shared],
                "chosen": chosen[shared:],
                "rejected": rejected[shared:],
                "chosen_model": vote[f"model_{winner}"],
                "rejected_model": vote[f"model_{loser}"],
            }


def _conversation(vote: Row, side: str) -> Messages | None:
    if not vote["prompt"] or not vote[f"answer_{side}"]:
        return None
    texts = vote[f"answer_{side}"]
    calls = vote[f"tool_calls_{side}"] or [None] * len(texts)
    replies = [Message.from_stored("assistant", *reply) for reply in zip(texts, calls, strict=True)]
    return _prompt_of(vote).conversation(len(replies), replies).to_json()


def _prompt_of(vote: Row) -> Prompt:
    """From the vote's row, so that it holds only what the reader may see."""
    prompt = Prompt(turns=vote["prompt"], context=vote["context"] or [])
    prompt.attachments = [Attachment(**file) for file in vote["files"] or ()]
    return prompt
