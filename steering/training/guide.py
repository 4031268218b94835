"""Training the guide: cross-entropy over preferences, at the token that came next."""

from collections.abc import Mapping, Sequence

import torch

from steering.guide import Guide
from steering.models import Model, Tokens
from steering.reading import states_of
from steering.training.adapters import Example
from steering.training.progress import progress

PASSES = 5
FEWEST_STEPS = 300
TOKENS_IN_STEP = 512
LEARNING_RATE = 1e-3
# Weight decay, summed over the run. With little of it the guide learns each answer by heart, and predicts nothing.
DECAY = 9


def train_guide(reader: Model, examples: Mapping[str, Sequence[Example]], endings: Tokens) -> Guide:
    """`examples` are by preference."""
    states, tokens, labels = _positions(reader, examples)
    torch.manual_seed(0)
    guide = Guide.untrained(reader, list(examples), endings)
    _fit(guide, states, tokens, labels)
    return guide


def _fit(guide: Guide, states: torch.Tensor, tokens: torch.Tensor, labels: torch.Tensor) -> None:
    head = guide.head
    sample = torch.randperm(len(tokens))[:20_000]
    for name, values in (("state", states[sample].float()), ("token", guide.embed(tokens[sample]))):
        head.get_buffer(f"{name}_mean").copy_(values.mean(dim=0))
        head.get_buffer(f"{name}_spread").copy_(values.std(dim=0).clamp(min=1e-6))
    steps = max(PASSES * len(tokens) // TOKENS_IN_STEP, FEWEST_STEPS)
    optimiser = torch.optim.AdamW(head.parameters(), lr=LEARNING_RATE, weight_decay=DECAY / (LEARNING_RATE * steps))
    schedule = torch.optim.lr_scheduler.LinearLR(optimiser, 1, 0, total_iters=steps)
    for _ in progress("Guide", iterable=range(steps), unit="step"):
        rows = torch.randint(len(tokens), (TOKENS_IN_STEP,))
        chances = guide.log_chances(states[rows], tokens[rows, None])[:, 0]
        torch.nn.functional.nll_loss(chances, labels[rows]).backward()
        optimiser.step()
        schedule.step()
        optimiser.zero_grad()


def _positions(
    reader: Model, examples: Mapping[str, Sequence[Example]]
) -> tuple[torch.Tensor, torch.Tensor, torch.Tensor]:
    """For every token of every answer: the state before it, the token, and its answer's preference."""
    states = []
    tokens = []
    labels = []
    with progress("Reading answers", total=sum(map(len, examples.values())), unit="answer") as bar:
        for label, own in enumerate(examples.values()):
            for prompt, answer in own:
                states.append(states_of(reader, prompt, answer[:-1]))
                tokens += answer
                labels += [label] * len(answer)
                bar.update()
    device = reader.network.device
    return torch.cat(states), torch.tensor(tokens, device=device), torch.tensor(labels, device=device)
