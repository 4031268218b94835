"""Settings that can be pasted into common clients."""

import json
from dataclasses import dataclass
from string import Template

KEY_PLACEHOLDER = "YOUR_TOKEN"

# $url, $key and $model are quoted as in JSON, which YAML and Python read too. A slug such as 2026 then stays text.
LLM = """\
llm keys set palate --value $key
cat >> "$$(dirname "$$(llm logs path)")/extra-openai-models.yaml" <<'END'

- model_id: palate-$slug
  model_name: $model
  api_base: $url
  api_key_name: palate
  supports_tools: true
  supports_schema: true
  vision: true
END
llm -m palate-$slug "Hello"
"""
CONTINUE = """\
models:
  - name: Palate
    provider: openai
    model: $model
    apiBase: $url
    apiKey: $key
"""
PYTHON = """\
from openai import OpenAI

client = OpenAI(
    base_url=$url,
    api_key=$key,
)
reply = client.chat.completions.create(
    model=$model,
    messages=[{"role": "user", "content": "Hello"}],
)
print(reply.choices[0].message.content)
"""
OPEN_WEBUI = """\
OPENAI_API_BASE_URL=$bare_url
OPENAI_API_KEY=$bare_key
ENABLE_FORWARD_USER_INFO_HEADERS=true
"""
LIBRECHAT = """\
endpoints:
  custom:
    - name: Palate
      baseURL: $url
      apiKey: $key
      headers:
        X-Palate-User: "{{LIBRECHAT_USER_EMAIL}}"
      models:
        default: $models
        fetch: false
"""


@dataclass(frozen=True)
class Snippet:
    client: str
    where: str
    text: str


def personal_snippets(url: str, slug: str, key: str = "") -> list[Snippet]:
    values = _values(url, key) | {"slug": slug, "model": json.dumps(slug)}
    return [
        Snippet("Continue", "Add this model to its config.yaml.", _fill(CONTINUE, values)),
        Snippet("the llm command", "Paste this into a terminal on macOS or Linux.", _fill(LLM, values)),
        Snippet("Python", "This needs the package openai.", _fill(PYTHON, values)),
    ]


def server_snippets(url: str, slugs: list[str], key: str = "") -> list[Snippet]:
    """LibreChat needs at least one model's name."""
    values = _values(url, key) | {"models": json.dumps(slugs or ["STUDY_SLUG"])}
    for_open_webui = (
        "Set these in its environment. One that has run before keeps its old address and key, "
        "so change those under Connections in its admin settings."
    )
    return [
        Snippet("Open WebUI", for_open_webui, _fill(OPEN_WEBUI, values)),
        Snippet("LibreChat", "Add this endpoint to librechat.yaml.", _fill(LIBRECHAT, values)),
    ]


def _values(url: str, key: str) -> dict[str, str]:
    key = key or KEY_PLACEHOLDER
    return {"url": json.dumps(url), "key": json.dumps(key), "bare_url": url, "bare_key": key}


def _fill(template: str, values: dict[str, str]) -> str:
    return Template(template).substitute(values).rstrip()
