"""Training a LoRA adapter to give the kept answers without being told to."""

import random
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import torch
from peft import LoraConfig, get_peft_model

from steering.folder import placing
from steering.models import Model, Tokens
from steering.reading import answer_loss
from steering.training.progress import progress

RANK = 8
EPOCHS = 1
ANSWERS_IN_STEP = 2
LEARNING_RATE = 1e-3

Example = tuple[Tokens, Tokens]  # A prompt without instructions, and its answer.


def train_adapter(writer: Model, examples: Sequence[Example], path: Path) -> None:
    """Leaves `writer` as it was."""
    torch.manual_seed(0)
    config = LoraConfig(r=RANK, lora_alpha=2 * RANK, target_modules="all-linear", task_type="CAUSAL_LM")
    network = get_peft_model(writer.network, config)
    try:
        _fit(network, examples, stage=f"Adapter, {path.name}")
        with placing(path) as draft:
            network.save_pretrained(draft, save_embedding_layers=False)
    finally:
        network.unload()


def _fit(network: Any, examples: Sequence[Example], *, stage: str) -> None:
    dice = random.Random(0)
    order: list[Example] = []
    for _ in range(EPOCHS):
        order += dice.sample(examples, len(examples))
    starts = range(0, len(order), ANSWERS_IN_STEP)
    weights = [each for each in network.parameters() if each.requires_grad]
    optimiser = torch.optim.AdamW(weights, lr=LEARNING_RATE, weight_decay=0)
    schedule = torch.optim.lr_scheduler.LinearLR(optimiser, 1, 0.1, total_iters=len(starts))
    for start in progress(stage, iterable=starts, unit="step"):
        for prompt, answer in order[start : start + ANSWERS_IN_STEP]:  # One at a time needs no padding.
            answer_loss(network, prompt, answer).backward()
        torch.nn.utils.clip_grad_norm_(weights, 1.0)
        optimiser.step()
        schedule.step()
        optimiser.zero_grad()
