"""The most that a call may cost. Too high an amount only makes others wait; too low a one breaks the cap."""

from itertools import chain

from django.db.models import QuerySet

from providers.conversations import Conversation, PicturePart
from studies.models import USABLE_STATUSES, Call, LiveModel

RECENT_CALLS = 200
UNTRIED_TOKENS = 128_000
LONGEST_REPLY_TOKENS = 128_000
DEAR_CALL = 1.0  # US dollars.
PICTURE_TOKENS = 5_000
_TOKEN_CAPS = ("max_tokens", "max_completion_tokens")


def most_tokens(conversation: Conversation, *, pictures: int = 0) -> int:
    """A token for each character, as in Chinese. `pictures` counts those that the conversation was built without."""
    parts = chain.from_iterable(message.parts for message in conversation.messages)
    pictures += sum(isinstance(part, PicturePart) for part in parts)
    return conversation.characters + pictures * PICTURE_TOKENS


def ceiling_of(model: LiveModel, *, study_id: int, contestant_id: int | None, prompt_tokens: int) -> float:
    """In US dollars. Nothing for a model whose calls add nothing to the spending."""
    if not model.cost_of(1, 1):
        return 0.0
    sent = prompt_tokens + len(model.system_prompt)
    reply = _within_token_cap(model, LONGEST_REPLY_TOKENS)  # Short replies so far do not promise another.
    recent = _answered_calls(model, study_id, contestant_id).order_by("-pk")[:RECENT_CALLS]
    usage = list(recent.values_list("input_tokens", "output_tokens"))
    if not usage:
        # Nothing is known yet of how this server counts, so its price alone proves no call cheap.
        return max(DEAR_CALL, _cost(model, sent + UNTRIED_TOKENS, reply))
    sent += max(tokens or 0 for tokens, _ in usage)  # A server may add to what it is sent.
    longest = max(tokens or 0 for _, tokens in usage)  # A server may ignore the token cap.
    return _cost(model, sent, max(reply, longest))


def _answered_calls(model: LiveModel, study_id: int, contestant_id: int | None) -> QuerySet[Call]:
    answered = Call.objects.filter(status__in=USABLE_STATUSES)
    if contestant_id:
        return answered.filter(contestant=contestant_id)
    return answered.filter(study=study_id, contestant=None, asked_model=model.model_id)


def _within_token_cap(model: LiveModel, tokens: int) -> float:
    sent = {**model.settings, **model.extra_body}
    caps = [sent[name] for name in _TOKEN_CAPS if isinstance(sent.get(name), int | float) and sent[name] > 0]
    return min(tokens, max(caps, default=tokens))


def _cost(model: LiveModel, input_tokens: float, output_tokens: float) -> float:
    return model.cost_of(input_tokens, output_tokens) or 0.0
