"""What `palate steer` trains on, from any file that an import can read. Free of Django."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Generic, TypeVar

from exchange.readers import Bundle, Code, Notice, Options, PromptRow, ReadError, Source, VoteRow, Winner, read_files
from providers.conversations import Conversation, Message, TextPart, document_part
from steering.chats import Messages, Pair
from steering.folder import digest_of

MOST_PROMPTS = 5000
MOST_PAIRS = 50_000
_KOALA_ID = re.compile(r"koala[_-]\d+", re.IGNORECASE)

Item = TypeVar("Item")


@dataclass
class Usable(Generic[Item]):
    notices: list[Notice]
    items: list[Item] = field(default_factory=list)
    left_out: Counter[str] = field(default_factory=Counter)  # By reason.

    def checked(self, name: str, kind: str, most: int) -> "Usable[Item]":
        reasons = "".join(f" Left out, {reason}: {count:,}." for reason, count in self.left_out.items())
        if not self.items:
            raise ReadError(f"{name}: holds no {kind} to train on.{reasons}")
        if len(self.items) > most:
            raise ReadError(f"{name}: holds {len(self.items):,} {kind}, and training takes at most {most:,}.")
        if reasons:
            self.notices.append(Notice(f"{name}:{reasons}"))
        return self


def read_prompts(path: Path, options: Options) -> Usable[Messages]:
    """Each up to its first question, and each once."""
    bundle = _read(path, options)
    found: Usable[Messages] = Usable(bundle.warnings)
    seen = set()
    for prompt in bundle.prompts:
        if reason := _objection_to(prompt):
            found.left_out[reason] += 1
            continue
        messages = _conversation(prompt, turns=1)
        if repr(messages) not in seen:
            seen.add(repr(messages))
            found.items.append(messages)
    return found.checked(path.name, "prompts", MOST_PROMPTS)


def digests_of(prompts: Sequence[Messages]) -> list[str]:
    return [digest_of(messages[-1]["content"]) for messages in prompts]


def read_pairs(path: Path, options: Options) -> Usable[Pair]:
    bundle = _read(path, options)
    found: Usable[Pair] = Usable(bundle.warnings)
    # An export holds both by default, and a judge's thousands of verdicts would drown the votes.
    has_people = not all(vote.by_judge for vote in bundle.votes)
    for vote in bundle.votes:
        if vote.by_judge and has_people:
            found.left_out["as judges' verdicts among people's votes"] += 1
        elif reason := _objection_to_vote(vote):
            found.left_out[reason] += 1
        else:
            found.items.append(_pair(vote))
    if found.items and not has_people:
        found.notices.append(Notice(f"{path.name}: holds only judges' verdicts, so the model learns to imitate them."))
    return found.checked(path.name, "chosen and rejected pairs", MOST_PAIRS)


def _read(path: Path, options: Options) -> Bundle:
    """Training does not ask who wrote an answer, or who voted."""
    bundle = read_files([Source(path.name, path)], replace(options, needs_no_authors=True))
    bundle.warnings = [notice for notice in bundle.warnings if notice.code is not Code.VOTERS_UNNAMED]
    return bundle


def _objection_to(prompt: PromptRow) -> str:
    if _KOALA_ID.fullmatch(prompt.prompt_id) or prompt.topic.casefold() == "koala":
        return "as Koala's prompts are kept for testing"
    if not prompt.turns:
        return "with no text"
    if prompt.tools or prompt.context_calls or any(file.text is None for file in prompt.files):
        return "with pictures or tools"
    if prompt.is_retired:
        return "as retired"
    return ""


def _objection_to_vote(vote: VoteRow) -> str:
    if vote.winner not in (Winner.MODEL_A, Winner.MODEL_B):
        return "as ties"
    if vote.is_excluded:
        return "by voters who are left out of the team's result"
    if vote.tool_calls_a or vote.tool_calls_b:
        return "with pictures or tools"
    if not (vote.prompt and any(vote.answer_a or ()) and any(vote.answer_b or ())):
        return "without a prompt and both answers"
    if vote.answer_a == vote.answer_b:
        return "with the same answer twice"
    return _objection_to(vote.prompt)


def _pair(vote: VoteRow) -> Pair:
    assert vote.prompt
    left = vote.answer_a or ()
    right = vote.answer_b or ()
    chosen, rejected = (left, right) if vote.winner is Winner.MODEL_A else (right, left)
    turns = min(len(left), len(right), vote.turn or len(vote.prompt.turns))
    return Pair(
        prompt=vote.prompt.turns[0],
        chosen=_conversation(vote.prompt, turns, chosen),
        rejected=_conversation(vote.prompt, turns, rejected),
    )


def _conversation(prompt: PromptRow, turns: int, replies: Sequence[str] = ()) -> Messages:
    context = [{"role": role, "content": text} for role, text in prompt.context]
    questions = []
    for turn, typed in enumerate(prompt.turns[:turns], start=1):
        documents = [document_part(file.name, file.text or "") for file in prompt.files if file.turn == turn]
        words = [TextPart(typed)] if typed else []
        questions.append(Message("user", (*words, *documents)))
    return Conversation.from_stored(context, questions, replies).in_words()
