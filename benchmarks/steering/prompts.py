"""The prompts to train on and the prompts to test on, which share none."""

import json
import random

from benchmarks.protocol import LONGEST_PROMPT
from scenes.needs import public_data


def training_prompts(count):
    """From AlpacaEval's other sources. One of its five is Koala."""
    rows = json.loads(public_data("alpaca-eval/gpt4.json").read_bytes())
    prompts = [row["instruction"] for row in rows if row["dataset"] != "koala"]
    short = [prompt for prompt in prompts if len(prompt) <= LONGEST_PROMPT]
    return random.Random(0).sample(short, count)
