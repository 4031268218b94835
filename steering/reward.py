"""A reward model: a Bradley-Terry score that is linear in a frozen model's states."""

from dataclasses import dataclass
from pathlib import Path
from typing import Self

import torch

from steering.chats import Messages
from steering.models import Model
from steering.reading import states_of
from steering.weights import load_weights, save_weights


@dataclass(frozen=True)
class Reward:
    """Its scores have mean 0 and spread 1 over the answers that it was trained on, so several can be added."""

    weights: torch.Tensor
    offset: torch.Tensor
    model: str  # Whose states it reads, as `load_reader` takes it.
    is_whole: bool

    def score(self, features: torch.Tensor) -> float:
        return float(features @ self.weights + self.offset)

    def save(self, path: Path) -> None:
        layers = "all" if self.is_whole else "first"
        save_weights(path, {"weights": self.weights, "offset": self.offset}, model=self.model, layers=layers)

    @classmethod
    def load(cls, path: Path) -> Self:
        tensors, notes = load_weights(path)
        return cls(tensors["weights"], tensors["offset"], notes["model"], notes["layers"] == "all")


def features_of(reader: Model, messages: Messages, answer: str) -> torch.Tensor:
    """The mean state over the answer, for what it is like throughout, and the state at its end."""
    prompt = reader.prompt_tokens(messages)
    tokens = [*reader.tokens_of(answer), reader.tokenizer.eos_token_id]
    reader.require_room(len(prompt) + len(tokens))
    states = states_of(reader, prompt, tokens)[1:].float().cpu()
    return torch.cat([states.mean(dim=0), states[-1]])
