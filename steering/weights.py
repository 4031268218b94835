"""Small sets of weights on disk, in a format that can hold no code."""

from pathlib import Path

import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import save_file

from steering.folder import damaged, placing

Weights = dict[str, torch.Tensor]


def save_weights(path: Path, weights: Weights, **notes: str) -> None:
    with placing(path) as draft:
        save_file({name: tensor.contiguous().cpu() for name, tensor in weights.items()}, draft, notes or None)


def load_weights(path: Path) -> tuple[Weights, dict[str, str]]:
    """With the notes that were saved beside them."""
    try:
        with safe_open(path, framework="pt") as file:
            names = file.keys()
            return {name: file.get_tensor(name) for name in names}, file.metadata() or {}
    except (SafetensorError, FileNotFoundError):
        raise damaged(path) from None
