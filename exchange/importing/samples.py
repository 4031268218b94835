"""A few of an import's answers beside their prompts, as a voter would get them. A misread file shows here first."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import takewhile
from typing import TypeVar

from exchange.importing.storing.drafts import AnswerDraft, Named, PromptDraft, ReplyDraft
from exchange.importing.storing.planning import ImportPlan
from exchange.readers import Winner
from exchange.readers.cells.values import shorten
from providers.conversations import Conversation, Message, TextPart
from studies.models import USABLE_STATUSES, Answer
from voting import queries
from voting.blinding.masking import Mask
from voting.blinding.replies import mask_replies

PAIRS = 3
TURNS = 3
CHARACTERS = 2000

Item = TypeVar("Item")


@dataclass(frozen=True)
class SampleMessage:
    role: str
    text: str


@dataclass(frozen=True)
class SampleTurn:
    prompt: str
    files: list[str]
    answers: list[str]  # In the order of the pair's models.


@dataclass(frozen=True)
class SamplePair:
    models: list[str]  # Only one where the answer has no rival yet.
    context: list[SampleMessage]
    turns: list[SampleTurn]
    further_turns: int
    verdict: str  # A sentence, if the pair is a vote's.


def sample_pairs(plan: ImportPlan) -> list[SamplePair]:
    """From the start, the middle and the end, since a file can go wrong part of the way through."""
    stored_names = [name for names in queries.read_contestant_names(plan.study_id) for name in names if name]
    names = [*stored_names, *(model.name for model in plan.new_models)]
    voted_on = []
    for vote in plan.votes:
        if vote.left_answer and vote.right_answer and vote.left_answer.prompt.turns:
            voted_on.append(([vote.left_answer, vote.right_answer], vote.row.winner))
    if voted_on:
        return [_sample(pair, names, winner) for pair, winner in _spread(voted_on)]
    prompts = plan.pairing.paired_prompts() or list(plan.pairing.usable)
    return [_sample(_pair_on(prompt, plan, skip), names) for skip, prompt in enumerate(_spread(prompts))]


def _spread(items: Sequence[Item]) -> list[Item]:
    if len(items) <= PAIRS:
        return list(items)
    return [items[step * (len(items) - 1) // (PAIRS - 1)] for step in range(PAIRS)]


def _pair_on(prompt: PromptDraft, plan: ImportPlan, skip: int) -> list[AnswerDraft]:
    """Where there are many models, each sample skips to others."""
    own = plan.pairing.usable[prompt]
    if len(own) > 2:
        return [own[(2 * skip + side) % len(own)] for side in range(2)]
    if len(own) == 2:
        return own
    rivals = plan.pairing.stored().filter(prompt=prompt.pk).exclude(contestant=own[0].contestant.pk)
    return own + [_as_draft(rival, prompt) for rival in rivals.order_by("pk")[:1]]


def _as_draft(answer: Answer, prompt: PromptDraft) -> AnswerDraft:
    replies = [ReplyDraft(reply.text, reply.status, calls=reply.message.tool_calls) for reply in answer.replies.all()]
    return AnswerDraft(prompt, Named(answer.contestant.name), replies=replies)


def _sample(answers: list[AnswerDraft], names: list[str], winner: Winner | None = None) -> SamplePair:
    prompt = answers[0].prompt
    models = [answer.contestant.name for answer in answers]
    answered = list(zip(prompt.turns, *map(_messages, answers), strict=False)) or [(prompt.turns[0],)]
    earlier = Conversation.from_stored(prompt.context).messages[-TURNS:]
    context = [SampleMessage(message.role, shorten(message.spelled_out, CHARACTERS)) for message in earlier]
    asked = [message.text for message in context]
    mask = Mask(names)
    turns = []
    for number, (question, *replies) in enumerate(answered[:TURNS], start=1):
        asked.append(shorten(question, CHARACTERS))
        mask.hear("\n".join(asked))
        texts = [reply.text for reply in mask_replies(mask, replies)]
        files = [file.name for file in prompt.files if file.turn == number]
        turns.append(SampleTurn(asked[-1], files, texts))
    return SamplePair(models, context, turns, len(answered) - len(turns), _verdict(winner, models))


def _messages(answer: AnswerDraft) -> list[Message]:
    """Tool calls become text, so that they are cut to length with the rest."""
    messages = []
    for reply in takewhile(lambda reply: reply.status in USABLE_STATUSES, answer.replies):
        whole = Message("assistant", (TextPart(reply.text),), reply.calls)
        messages.append(Message.from_text("assistant", shorten(whole.spelled_out, CHARACTERS)))
    return messages


def _verdict(winner: Winner | None, models: list[str]) -> str:
    if winner is None:
        return ""
    if winner is Winner.TIE:
        return "The vote is a tie."
    if winner is Winner.BOTH_BAD:
        return "The vote is that both are bad."
    return f"The vote is for {models[0] if winner is Winner.MODEL_A else models[1]}."
