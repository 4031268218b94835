"""Writing answers, several at once, with or without a guide."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

import torch

from steering.guide import Guidance
from steering.models import Model, Tokens
from steering.reading import Continuations

CANDIDATES = 20  # Every method picks among the likeliest tokens, so that guidance is all that sets them apart.
TEMPERATURE = 0.7
MOST_IN_BATCH = 64
MOST_TOKENS_IN_BATCH = 32_768  # This bounds the cache.


@dataclass(eq=False)
class Draft:
    """An answer as it is written. Setting `finish` from outside stops it."""

    prompt: Tokens  # With any instructions.
    max_tokens: int
    bare_prompt: Tokens = field(default_factory=list)  # What a guide sees.
    temperature: float = TEMPERATURE
    top_p: float = 1.0
    seed: int | None = None
    tokens: Tokens = field(default_factory=list)  # With the one that ended it, if one did.
    finish: str = ""


@torch.no_grad()
def write_steps(writer: Model, drafts: Sequence[Draft], guidance: Guidance | None = None) -> Iterator[bool]:
    """Each step adds a token to every unfinished draft, and yields whether any is left."""
    endings = writer.endings
    dice = {draft: _dice_for(draft) for draft in drafts}
    texts = Continuations(writer.network, [draft.prompt for draft in drafts], logits_to_keep=1)
    guided = guidance.begin([draft.bare_prompt for draft in drafts]) if guidance else None
    while True:
        scores, candidates = texts.output.logits[:, -1].float().topk(CANDIDATES)
        if guidance and guided:
            scores = scores + guidance.push(guided, candidates)
        for draft, own_scores, own_candidates in zip(drafts, scores.cpu(), candidates.tolist(), strict=True):
            if not draft.finish:
                _extend(draft, own_candidates[_pick(own_scores, draft, dice[draft])], endings)
        yield not all(draft.finish for draft in drafts)
        rows = [row for row, draft in enumerate(drafts) if not draft.finish]
        if not rows:
            return
        drafts = [drafts[row] for row in rows]
        latest = [draft.tokens[-1] for draft in drafts]
        texts.append(latest, rows)
        if guided:
            guided.append(latest, rows)


def batch_size(drafts: Sequence[Draft]) -> int:
    """How many of the first drafts can be written together."""
    longest_prompt = 0
    longest_answer = 0
    for count, draft in enumerate(drafts[:MOST_IN_BATCH]):
        longest_prompt = max(longest_prompt, len(draft.prompt))
        longest_answer = max(longest_answer, draft.max_tokens)
        if count and (count + 1) * (longest_prompt + longest_answer) > MOST_TOKENS_IN_BATCH:
            return count
    return min(len(drafts), MOST_IN_BATCH)


def write_batches(writer: Model, drafts: Sequence[Draft], guidance: Guidance | None = None) -> Iterator[list[Draft]]:
    """Yields each batch when it is done."""
    waiting = list(drafts)
    while waiting:
        size = batch_size(waiting)
        batch = waiting[:size]
        del waiting[:size]
        for _ in write_steps(writer, batch, guidance):
            pass
        yield batch


def _dice_for(draft: Draft) -> torch.Generator:
    dice = torch.Generator()
    if draft.seed is None:
        dice.seed()
    else:
        dice.manual_seed(draft.seed % 2**63)
    return dice


def _pick(scores: torch.Tensor, draft: Draft, dice: torch.Generator) -> int:
    if draft.temperature < 1e-4:
        return int(scores.argmax())
    chances, places = (scores / draft.temperature).softmax(dim=0).sort(descending=True, stable=True)
    is_unlikely = chances.cumsum(dim=0) - chances > draft.top_p
    drawn = torch.multinomial(chances.masked_fill(is_unlikely, 0), 1, generator=dice)
    return int(places[drawn])


def _extend(draft: Draft, token: int, endings: Tokens) -> None:
    draft.tokens.append(token)
    if token in endings:
        draft.finish = "stop"
    elif len(draft.tokens) >= draft.max_tokens:
        draft.finish = "length"
