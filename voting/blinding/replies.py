"""Masking whole replies, whose tool calls can name a model as their text can."""

from collections.abc import Sequence

from providers.conversations import Message, TextPart
from voting.blinding.masking import Mask


def texts_of(replies: Sequence[Message]) -> list[str]:
    """Every text in the replies, in the order in which `with_texts` puts them back."""
    texts = []

    def note(text: str) -> str:
        texts.append(text)
        return text

    for reply in replies:
        texts.append(reply.text)
        for call in reply.tool_calls:
            call.rewritten(note)
    return texts


def with_texts(replies: Sequence[Message], texts: Sequence[str]) -> list[Message]:
    remaining = iter(texts)
    rewritten = []
    for reply in replies:
        parts = (TextPart(next(remaining)),)
        calls = tuple(call.rewritten(lambda _: next(remaining)) for call in reply.tool_calls)
        rewritten.append(Message(reply.role, parts, calls))
    return rewritten


def mask_replies(mask: Mask, replies: Sequence[Message]) -> list[Message]:
    """The finished replies of one turn."""
    return with_texts(replies, mask.apply(texts_of(replies)))
