"""CLIPer's classifier (Su et al., arXiv 2605.07162): p(preference | prompt, text so far, next token)."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import torch

from steering.models import Model, Tokens
from steering.preferences import Profile
from steering.problems import SteeringError
from steering.reading import Continuations, states_of
from steering.weights import load_weights, save_weights

RANK = 16  # Of the part in which a token's effect depends on the text so far.


class Head(torch.nn.Module):
    """From one state of the text so far, a logit for each candidate token and preference."""

    def __init__(self, width: int, token_width: int, preferences: int) -> None:
        super().__init__()
        for name, size in (("state", width), ("token", token_width)):
            self.register_buffer(f"{name}_mean", torch.zeros(size))
            self.register_buffer(f"{name}_spread", torch.ones(size))
        self.by_state = torch.nn.Linear(width, preferences)
        self.by_token = torch.nn.Linear(token_width, preferences, bias=False)
        self.asks = torch.nn.Linear(width, preferences * RANK, bias=False)
        self.offers = torch.nn.Linear(token_width, RANK, bias=False)
        # An answer has one ending and a hundred other tokens, which would drown it in weights that they shared.
        self.at_ending = torch.nn.Linear(width, preferences)
        for layer in (self.by_state, self.by_token, self.asks, self.at_ending):
            for weights in layer.parameters():
                torch.nn.init.zeros_(weights)

    def forward(self, states: torch.Tensor, embeddings: torch.Tensor, is_ending: torch.Tensor) -> torch.Tensor:
        """(texts, width), (texts, candidates, width) and (texts, candidates) to (texts, candidates, preferences)."""
        states = (states - self.state_mean) / self.state_spread
        embeddings = (embeddings - self.token_mean) / self.token_spread
        asked = self.asks(states).unflatten(-1, (-1, RANK))
        going_on = self.by_token(embeddings) + self.offers(embeddings) @ asked.mT
        ending = self.at_ending(states)[:, None]
        return self.by_state(states)[:, None] + torch.where(is_ending[..., None], ending, going_on)


@dataclass(frozen=True)
class Guide:
    reader: Model
    head: Head
    preferences: list[str]  # In the order of the head's logits.
    endings: Tokens

    @classmethod
    def untrained(cls, reader: Model, preferences: list[str], endings: Tokens) -> Self:
        token_width = reader.network.get_input_embeddings().embedding_dim
        width = states_of(reader, [0], []).shape[-1]
        head = Head(width, token_width, len(preferences)).to(reader.network.device)
        return cls(reader, head, preferences, endings)

    @classmethod
    def load(cls, path: Path, reader: Model, endings: Tokens) -> Self:
        weights, notes = load_weights(path)
        guide = cls.untrained(reader, notes["preferences"].split(), endings)
        try:
            guide.head.load_state_dict(weights)
        except RuntimeError:
            raise SteeringError(f"{path} was trained on another model than the one that now has its name.") from None
        return guide

    def save(self, path: Path) -> None:
        save_weights(path, self.head.state_dict(), preferences=" ".join(self.preferences))

    def log_chances(self, states: torch.Tensor, candidates: torch.Tensor) -> torch.Tensor:
        """(texts, candidates, preferences), given the state of each text."""
        is_ending = torch.isin(candidates, candidates.new_tensor(self.endings))
        return self.head(states.float(), self.embed(candidates), is_ending).log_softmax(dim=-1)

    def embed(self, tokens: torch.Tensor) -> torch.Tensor:
        table = self.reader.network.get_input_embeddings()
        # A larger model of a family may pad its vocabulary further.
        return table(tokens.clamp(max=table.num_embeddings - 1)).float()


@dataclass(frozen=True)
class Guidance:
    guide: Guide
    profile: Profile
    strength: float

    def begin(self, bare_prompts: Sequence[Tokens]) -> Continuations:
        return Continuations(self.guide.reader.network, bare_prompts)

    def push(self, texts: Continuations, candidates: torch.Tensor) -> torch.Tensor:
        """What to add to each candidate's logit: the logarithm of the product of p(preference | …) ** strength."""
        chances = self.guide.log_chances(texts.output.last_hidden_state[:, -1], candidates)
        wanted = [self.guide.preferences.index(end) for end in self.profile]
        return self.strength * chances[..., wanted].sum(dim=-1)
