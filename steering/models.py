"""Loading Hugging Face models, and turning conversations into their tokens."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch
import transformers
from jinja2 import TemplateError
from safetensors import SafetensorError

from steering.chats import Messages
from steering.problems import SteeringError, TooLong

Tokens = list[int]

LONGEST_CONTEXT = 16_384  # A prompt is read in one piece, so memory sets a limit before most models do.
GUIDE_SHARE = 4  # The model's own first quarter guides it, unless a smaller model is named.
FEWEST_GUIDE_LAYERS = 2


@dataclass
class Model:
    network: Any
    tokenizer: Any

    @property
    def context(self) -> int:
        own = getattr(self.network.config.get_text_config(), "max_position_embeddings", None)
        return min(own or LONGEST_CONTEXT, LONGEST_CONTEXT)

    @property
    def endings(self) -> Tokens:
        """The tokens that end an answer."""
        settings = getattr(self.network, "generation_config", None)
        named = getattr(settings, "eos_token_id", None)
        found = {self.tokenizer.eos_token_id, *(named if isinstance(named, list) else [named])}
        return sorted(found - {None})

    def prompt_tokens(self, messages: Messages, instructions: str = "") -> Tokens:
        """The instructions follow the last message, since not every model takes a system prompt."""
        *earlier, last = messages
        if instructions:
            last = last | {"content": f"{last['content']}\n\n{instructions}"}
        try:
            text = self.tokenizer.apply_chat_template(
                [*earlier, last], add_generation_prompt=True, tokenize=False, enable_thinking=False
            )
        except (TemplateError, TypeError) as error:  # A template can be written for messages of another shape.
            raise SteeringError(f"The model's chat template refuses this conversation: {error}") from None
        if not text:
            raise SteeringError("The model's chat template makes no text of this conversation.")
        return self.tokens_of(text)

    def require_room(self, tokens: int) -> None:
        if tokens > self.context:
            raise TooLong(f"This model's maximum context length is {self.context:,} tokens, and this takes {tokens:,}.")

    def tokens_of(self, text: str) -> Tokens:
        return self.tokenizer.encode(text, add_special_tokens=False)

    def text_of(self, tokens: Tokens) -> str:
        return self.tokenizer.decode(tokens, skip_special_tokens=True, clean_up_tokenization_spaces=False)


def load_writer(name: str) -> Model:
    """The chat model that is steered. `name` is a folder, or a name on Hugging Face."""
    with _loading(name):
        tokenizer = _load_tokenizer(name)
        network = transformers.AutoModelForCausalLM.from_pretrained(name, dtype=_precision())
    return Model(network.to(device()).eval().requires_grad_(False), tokenizer)


def load_reader(name: str, *, whole: bool) -> Model:
    """The small, frozen model on whose states the guide and the reward models are trained."""
    with _loading(name):
        tokenizer = _load_tokenizer(name)
        config = transformers.AutoConfig.from_pretrained(name).get_text_config()
        if not whole:
            _keep_first_layers(config)
        network = transformers.AutoModelForCausalLM.from_pretrained(name, config=config, dtype=_precision())
    return Model(network.base_model.to(device()).eval().requires_grad_(False), tokenizer)


def device() -> torch.device:
    return torch.accelerator.current_accelerator(check_available=True) or torch.device("cpu")


def _precision() -> torch.dtype:
    """Half precision is several times slower on hardware that has to imitate it."""
    if device().type == "cuda":
        is_native = torch.cuda.is_bf16_supported(including_emulation=False)
    else:
        is_native = device().type != "cpu" or torch.cpu.get_capabilities().get("avx512_bf16", False)
    return torch.bfloat16 if is_native else torch.float32


def _load_tokenizer(name: str) -> Any:
    tokenizer = transformers.AutoTokenizer.from_pretrained(name, trust_remote_code=False)
    if not tokenizer.chat_template:
        raise SteeringError(f"{name} has no chat template. Name a chat model; these often end in -Instruct.")
    if tokenizer.eos_token_id is None:
        raise SteeringError(f"{name} has no token that ends an answer. Set eos_token in its tokenizer_config.json.")
    return tokenizer


def _keep_first_layers(config: Any) -> None:
    layers = max(config.num_hidden_layers // GUIDE_SHARE, FEWEST_GUIDE_LAYERS)
    config.num_hidden_layers = min(layers, config.num_hidden_layers)
    if getattr(config, "layer_types", None):
        config.layer_types = config.layer_types[:layers]


@contextmanager
def _loading(name: str) -> Iterator[None]:
    if Path(name).is_absolute() and not Path(name).is_dir():  # Or it is taken for a mistyped name on the hub.
        raise SteeringError(f"There is no model's folder at {name}. If it has moved, put a link to it there.")
    transformers.logging.set_verbosity_error()  # Or it lists every layer that was left out on purpose.
    transformers.logging.disable_progress_bar()
    try:
        yield
    except (OSError, ValueError, SafetensorError) as error:
        reason = " ".join(str(error).split())[:400]
        raise SteeringError(f"The model {name} could not be loaded: {reason}") from None
