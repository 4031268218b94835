"""Running a model over texts: whole, or a token at a time with a cache."""

from collections.abc import Sequence
from typing import Any

import torch

from steering.models import Model, Tokens


class Continuations:
    """Several texts that grow side by side. `output` is the network's, for the last token of each."""

    def __init__(self, network: Any, prompts: Sequence[Tokens], **options: Any) -> None:
        self._network = network
        self._options = options
        self._cache: Any = None
        tokens = pad(prompts, network.device)
        self._mask = pad([[1] * len(prompt) for prompt in prompts], network.device)
        self._read(tokens)

    def append(self, tokens: Tokens, rows: list[int]) -> None:
        """Only these `rows` go on, each with its token."""
        if len(rows) < len(self._mask):
            self._cache.reorder_cache(torch.tensor(rows, device=self._mask.device))
        self._mask = torch.nn.functional.pad(self._mask[rows], (0, 1), value=1)
        self._read(torch.tensor(tokens, device=self._mask.device)[:, None])

    def _read(self, tokens: torch.Tensor) -> None:
        positions = (self._mask.cumsum(dim=1) - 1).clamp(min=0)
        self.output = self._network(
            input_ids=tokens,
            attention_mask=self._mask,
            position_ids=positions[:, -tokens.shape[1] :],
            cache=self._cache,
            use_cache=True,
            **self._options,
        )
        self._cache = self.output.cache


def pad(rows: Sequence[Tokens], device: torch.device) -> torch.Tensor:
    """On the left, with zeros."""
    tensors = [torch.tensor(row, device=device) for row in rows]
    return torch.nn.utils.rnn.pad_sequence(tensors, batch_first=True, padding_side="left")


@torch.no_grad()
def states_of(reader: Model, prompt: Tokens, answer: Tokens) -> torch.Tensor:
    """(len(answer) + 1, width): the state before each token of the answer, and after its last."""
    tokens = torch.tensor([prompt + answer], device=reader.network.device)
    states = reader.network(input_ids=tokens, use_cache=False).last_hidden_state
    return states[0, len(prompt) - 1 :].clone()


def answer_loss(network: Any, prompt: Tokens, answer: Tokens) -> torch.Tensor:
    """The sum, over the answer's tokens, of minus their log probability."""
    tokens = torch.tensor([prompt + answer[:-1]], device=network.device)
    logits = network(input_ids=tokens, use_cache=False, logits_to_keep=len(answer)).logits[0]
    wanted = torch.tensor(answer, device=network.device)
    return torch.nn.functional.cross_entropy(logits.float(), wanted, reduction="sum")
