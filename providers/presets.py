"""What differs between providers of the OpenAI chat API."""

import re
from dataclasses import dataclass


@dataclass(frozen=True)
class Preset:
    label: str
    # Offered in forms, never appended to. A part in angle brackets is the admin's to fill in.
    base_url: str
    hint: str
    needs_key: bool = False
    key_variable: str = ""
    auth_header: str = "Authorization"
    token_cap_parameter: str = "max_tokens"
    concurrency: int = 4  # Calls at once, until an admin says otherwise.

    def auth_headers(self, api_key: str) -> dict[str, str]:
        if not api_key:
            return {}
        if self.auth_header == "Authorization":
            return {self.auth_header: f"Bearer {api_key}"}
        return {self.auth_header: api_key}


PRESETS = {
    "openai": Preset(
        label="OpenAI",
        base_url="https://api.openai.com/v1",
        hint="Leave temperature empty for reasoning models, and allow for their reasoning in the token cap.",
        needs_key=True,
        key_variable="OPENAI_API_KEY",
        token_cap_parameter="max_completion_tokens",
    ),
    "azure": Preset(
        label="Azure OpenAI",
        base_url="https://<resource>.openai.azure.com/openai/v1/",
        hint="Put your resource's name in the URL, and give the deployment's name as the model.",
        needs_key=True,
        key_variable="AZURE_OPENAI_API_KEY",
        auth_header="api-key",
        token_cap_parameter="max_completion_tokens",
    ),
    "anthropic": Preset(
        label="Anthropic",
        base_url="https://api.anthropic.com/v1/",
        hint="Set temperature (0 to 1) or top p, not both: recent models reject the two together.",
        needs_key=True,
        key_variable="ANTHROPIC_API_KEY",
    ),
    "gemini": Preset(
        label="Gemini",
        base_url="https://generativelanguage.googleapis.com/v1beta/openai/",
        hint="Use a key from Google AI Studio, and allow for the model's thinking in the token cap.",
        needs_key=True,
        key_variable="GEMINI_API_KEY",
    ),
    "openrouter": Preset(
        label="OpenRouter",
        base_url="https://openrouter.ai/api/v1",
        hint="Model names start with their maker, as in openai/gpt-4o-mini.",
        needs_key=True,
        key_variable="OPENROUTER_API_KEY",
    ),
    "ollama": Preset(
        label="Ollama",
        base_url="http://localhost:11434/v1",
        hint="Fetch the model with “ollama pull” first, and raise OLLAMA_CONTEXT_LENGTH for long prompts. "
        "A local server needs no key.",
        key_variable="OLLAMA_API_KEY",
        concurrency=1,  # It queues the rest, and their wait would count as the model's time.
    ),
    "vllm": Preset(
        label="vLLM",
        base_url="http://localhost:8001/v1",
        hint="Start it with --port 8001, as Palate has port 8000, and a reasoning model with --reasoning-parser. "
        "A key is needed only with --api-key.",
        key_variable="VLLM_API_KEY",
    ),
    "llamacpp": Preset(
        label="llama.cpp",
        base_url="http://localhost:8080/v1",
        hint="Name the model with llama-server's --alias. A key is needed only with --api-key.",
        key_variable="LLAMA_API_KEY",
    ),
    "litellm": Preset(
        label="LiteLLM",
        base_url="http://localhost:4000",
        hint="Give a model_name from the proxy's configuration. Turn fallbacks off, or another model may answer.",
        key_variable="LITELLM_API_KEY",
    ),
    "custom": Preset(
        label="Other OpenAI-compatible server",
        base_url="",
        hint="Give the part of the address before /chat/completions; most end in /v1.",
    ),
}

# The routes through which a reward model can score an answer.
SCORING_ROUTES = {
    "classify": "vLLM /classify (one score for the conversation)",
    "pooling": "vLLM /pooling (the last token's score)",
    "predict": "Text Embeddings Inference /predict",
    "rerank": "Text Embeddings Inference or llama.cpp /rerank",
}


def is_ollama(preset: str, base_url: str) -> bool:
    """An unnamed server on Ollama's port is taken for it."""
    return preset == "ollama" or (preset == "custom" and bool(re.search(r":11434(/|$)", base_url)))


def preset_named(name: str) -> Preset:
    return PRESETS.get(name, PRESETS["custom"])
