"""Tell an admin whether a model can be reached, and what to change if not."""

import difflib
from dataclasses import dataclass, replace

from providers import faults, transport
from providers.calls import CallError, Completion, Fault, Outcome, Target
from providers.client import complete
from providers.conversations import Conversation
from providers.presets import preset_named
from providers.replies import MAX_MODEL_NAME_CHARS

CHECK_DEADLINE_S = 30.0
LIST_DEADLINE_S = 10.0
MAX_LISTED_MODELS = 5000
# A model that writes this much in reply to the question has shown that it works, and is stopped to save money.
ENOUGH_CHARS = 4000
_QUESTION = Conversation.from_question("Reply with the single word OK.")


@dataclass(frozen=True)
class Diagnosis:
    ok: bool
    message: str
    fault: Fault | None = None
    # Things to know about a connection that works.
    warnings: tuple[str, ...] = ()
    served_model: str = ""
    # As in Completion.
    unopened_reasoning: bool = False


def list_models(target: Target, *, deadline_s: float = LIST_DEADLINE_S) -> list[str]:
    """The names that the server offers, sorted. Raises CallError, also when it offers no list."""
    if target.preset == "anthropic":
        # The list belongs to Anthropic's own API, not to its OpenAI layer, and comes in pages of 20 unless told.
        native = {"x-api-key": target.api_key, "anthropic-version": "2023-06-01", **target.headers}
        url = transport.parse_base_url(target.base_url).copy_set_param("limit", 1000)
        target = replace(target, base_url=str(url), api_key="", headers=native)
    listing = transport.run(transport.fetch_json(target, "models"), target.time_allowed(deadline_s))
    entries = listing.get("data", listing) if isinstance(listing, dict) else listing
    # Ollama lists null until a model is pulled.
    if not isinstance(entries, list | None):
        raise CallError(Fault.UNREADABLE)
    names = set()
    for entry in entries or []:
        name = entry.get("id") if isinstance(entry, dict) else None
        if isinstance(name, str) and 0 < len(name) <= MAX_MODEL_NAME_CHARS:
            names.add(faults.storable(name))
    if target.preset == "gemini":
        names = {name.removeprefix("models/") for name in names}
    return sorted(names)[:MAX_LISTED_MODELS]


def check_connection(target: Target, *, deadline_s: float = CHECK_DEADLINE_S) -> Diagnosis:
    """Ask the model one short question with its real settings. With no model named, ask for the list of models."""
    if not target.model:
        return _check_endpoint(target, deadline_s)
    lengths = [0]
    completion = complete(
        target,
        _QUESTION,
        on_text=lambda text: lengths.append(len(text)),
        should_stop=lambda: lengths[-1] > ENOUGH_CHARS,
        deadline_s=deadline_s,
        attempts=1,
    )
    if completion.fault and not _was_still_writing(completion):
        return _explain(target, completion.fault, completion.error)
    ok = completion.outcome not in (Outcome.EMPTY, Outcome.REFUSED)
    return Diagnosis(
        ok=ok,
        message="Connected, and the model answers." if ok else f"Connected, but got no answer. {completion.error}",
        warnings=_warnings(target, completion),
        served_model=completion.served_model,
        unopened_reasoning=completion.unopened_reasoning,
    )


def _was_still_writing(completion: Completion) -> bool:
    return completion.fault is Fault.TIMEOUT and bool(completion.text or completion.reasoning)


def _check_endpoint(target: Target, deadline_s: float) -> Diagnosis:
    try:
        count = len(list_models(target, deadline_s=deadline_s))
    except CallError as error:
        return _explain(target, error.fault, str(error))
    models = "1 model" if count == 1 else f"{count} models"
    return Diagnosis(ok=True, message=f"Connected. The server lists {models}.")


def _warnings(target: Target, completion: Completion) -> tuple[str, ...]:
    warnings = []
    # Providers add a date or a maker to the name that was asked for.
    bare_name = target.model.rpartition("/")[2]
    if completion.served_model and bare_name.lower() not in completion.served_model.lower():
        warnings.append(f"The server says that “{faults.quote(completion.served_model, target)}” answered.")
    if _was_still_writing(completion):
        warnings.append("The model is slow: it had not finished a short answer when the test ended.")
    if completion.outcome is Outcome.TRUNCATED:
        warnings.append("Even a short answer reached the token cap.")
    if completion.outcome is Outcome.COMPLETE and completion.output_tokens is None:
        warnings.append("The server reports no token counts, so costs will be unknown.")
    if completion.unopened_reasoning:
        warnings.append("The model reasons without an opening <think> tag, so its text must be held back at first.")
    return tuple(warnings)


def _explain(target: Target, fault: Fault, error: str) -> Diagnosis:
    hint = ""
    if fault in (Fault.WRONG_PATH, Fault.WEB_PAGE, Fault.UNREADABLE):
        hint = _suggest_url(target)
    elif fault in (Fault.UNKNOWN_MODEL, Fault.MODEL_UNAVAILABLE):
        hint = _suggest_models(target)
    elif fault is Fault.WRONG_KEY and not target.api_key.strip():
        hint = "No key was given."
    elif fault is Fault.UNREACHABLE and transport.parse_base_url(target.base_url).host in ("localhost", "127.0.0.1"):
        hint = "This address means the machine or container that Palate itself runs in."
    return Diagnosis(ok=False, message=f"{error} {hint}".strip(), fault=fault)


def _suggest_url(target: Target) -> str:
    url = transport.parse_base_url(target.base_url).copy_with(query=None, fragment=None)
    path = url.path.rstrip("/")
    if path.endswith("/chat/completions"):
        return "Leave /chat/completions off the base URL."
    preset = preset_named(target.preset)
    if preset.needs_key:
        return f"The usual base URL is {preset.base_url}"
    if path == "/v1":
        return ""
    # The key was entered for another URL, so the guess goes without it. Being asked for one shows an API too.
    guess = str(url.copy_with(path="/v1"))
    try:
        list_models(Target(guess, api_key="", model=""))
    except CallError as error:
        if error.fault is not Fault.WRONG_KEY:
            return ""
    return f"Try {guess}"


def _suggest_models(target: Target) -> str:
    try:
        names = list_models(target)
    except CallError:
        return ""
    others = [name for name in names if name != target.model]
    nearest = difflib.get_close_matches(target.model, others, n=5, cutoff=0)
    if not nearest:
        return ""
    listed = faults.quote(", ".join(nearest), target)
    return f"The nearest names that it lists: {listed}."
