"""The built-in example study: workplace prompts, answered in four styles under the names of fictional models."""

import tomllib
from dataclasses import dataclass
from importlib.resources import files
from typing import Any

_TOPIC_FILES = ("support.toml", "writing.toml", "data.toml", "planning.toml")


@dataclass(frozen=True, slots=True)
class ExamplePrompt:
    id: str
    topic: str
    turns: tuple[str, ...]  # What the user says, in order.


@dataclass(frozen=True, slots=True)
class ExampleModel:
    name: str
    description: str
    dollars_a_million_tokens: float
    tokens_a_second: float
    dollars_a_seat: float | None = None


@dataclass(frozen=True, slots=True)
class Example:
    prompts: tuple[ExamplePrompt, ...]
    models: tuple[ExampleModel, ...]
    answers: dict[str, dict[str, tuple[str, ...]]]  # By model name, then prompt id: one reply for each turn.


def load_example() -> Example:
    models = tuple(ExampleModel(**model) for model in _read("models.toml")["models"])
    prompts = []
    answers: dict[str, dict[str, tuple[str, ...]]] = {model.name: {} for model in models}
    for topic in map(_read, _TOPIC_FILES):
        for prompt_id, turns in topic["prompts"].items():
            questions = tuple(turn["user"].strip() for turn in turns)
            prompts.append(ExamplePrompt(prompt_id, topic["topic"], questions))
            for name, replies in answers.items():
                replies[prompt_id] = tuple(turn[name].strip() for turn in turns)
    return Example(tuple(prompts), models, answers)


def _read(name: str) -> dict[str, Any]:
    return tomllib.loads((files("palate.example") / name).read_text(encoding="utf-8"))
