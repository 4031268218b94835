"""Whether steered text is still good text."""

import math
from collections.abc import Sequence
from statistics import fmean

import torch

from steering.models import Model, Tokens
from steering.reading import answer_loss

PHRASE_WORDS = 4


def repetition(texts: Sequence[str]) -> float:
    """The mean share of an answer's four-word phrases that it has used before."""
    shares = []
    for text in texts:
        words = text.casefold().split()
        starts = range(len(words) - PHRASE_WORDS + 1)
        phrases = [tuple(words[start : start + PHRASE_WORDS]) for start in starts]
        shares.append(1 - len(set(phrases)) / len(phrases) if phrases else 0)
    return fmean(shares)


@torch.no_grad()
def perplexity(writer: Model, answers: Sequence[tuple[Tokens, Tokens]]) -> float:
    """Over all their tokens. Each is a prompt without instructions, and its answer."""
    loss = sum(float(answer_loss(writer.network, prompt, answer)) for prompt, answer in answers)
    return math.exp(loss / sum(len(answer) for _, answer in answers))
