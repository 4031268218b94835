"""Finding prompts of the set. Private tasks are not among them.

Words are looked for here and not in SQL: SQLite folds only ASCII letters, and keeps all others in JSON as escapes.
"""

import json
import re
import unicodedata
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any, Self

from django.db.models import Q, QuerySet, TextChoices

from exchange.editor.versions import is_replaced
from exchange.prompt_ids import file_id
from providers.conversations import Conversation
from studies.models import Attachment, Prompt, Study

MOST_CHARACTERS = 200
_PHRASE_OR_WORD = re.compile(r'"([^"]+)"|(\S+)')
_PLAIN_QUOTES = str.maketrans("‘’“”„", '\'\'"""')


class State(TextChoices):
    IN_USE = "in_use", "In use"
    RETIRED = "retired", "Retired"
    EARLIER = "earlier", "Earlier versions"
    ALL = "all", "With earlier versions"


@dataclass(frozen=True)
class Search:
    words: str = ""
    topic: str = ""
    state: str = ""  # Without one, earlier versions are found only by their words.
    is_lacking: bool = False  # In use, but without answers from two models.

    @classmethod
    def from_fields(cls, fields: Mapping[str, Any]) -> Self:
        def read(name: str) -> str:
            return fields.get(name, "").replace("\0", "").strip()[:MOST_CHARACTERS]

        return cls(read("q"), read("topic"), read("state"), is_lacking=bool(read("lacking")))


def fold(text: str) -> str:
    """So that letter case, spacing, curly quotes and how an accent is encoded make no difference."""
    if not text.isascii():
        text = unicodedata.normalize("NFKC", text).translate(_PLAIN_QUOTES)
    return " ".join(text.casefold().split())


def find_prompts(study: Study, search: Search) -> dict[int, list[str]]:
    """By id in order of arrival, where the words stand, other than in a prompt's first turn."""
    prompts = _filtered(study, search).order_by("pk")
    if not search.words:
        return {pk: [] for pk in prompts.values_list("pk", flat=True)}
    terms = {phrase or word for phrase, word in _PHRASE_OR_WORD.findall(fold(search.words))}
    in_files = _find_in_files(prompts, terms)
    found = {}
    for prompt in prompts.iterator():
        hits = {place: _terms_in(text, terms) for place, text in _texts_of(prompt)}
        hits["a file"] = in_files.get(prompt.pk, set())
        is_named = search.words in (file_id(prompt.pk, prompt.external_id), f"#{prompt.pk}")
        if is_named or set().union(*hits.values()) == terms:
            found[prompt.pk] = [place for place, held in hits.items() if place and held - hits[""]]
    return found


def _filtered(study: Study, search: Search) -> QuerySet[Prompt]:
    prompts = study.prompts.shared()
    if search.topic:
        is_placed_there = Q(topic=None, placement__topic__name=search.topic)
        prompts = prompts.filter(Q(topic__name=search.topic) | is_placed_there)
    if search.is_lacking:
        prompts = prompts.in_play().filter(is_dealable=False)
    if search.state == State.IN_USE:
        return prompts.in_play()
    if search.state == State.RETIRED:
        return prompts.exclude(retired_at=None).filter(~is_replaced())
    if search.state == State.EARLIER:
        return prompts.filter(is_replaced())
    return prompts if search.words or search.state == State.ALL else prompts.filter(~is_replaced())


def _texts_of(prompt: Prompt) -> Iterator[tuple[str, str]]:
    yield "", "".join(prompt.turns[:1])
    yield "a follow-up", "\n".join(prompt.turns[1:])
    yield "the system prompt or context", "\n".join(Conversation.from_stored(prompt.context).texts)
    yield "the tools", json.dumps(prompt.tools, ensure_ascii=False) if prompt.tools else ""
    yield "the reference answer", prompt.reference


def _find_in_files(prompts: QuerySet[Prompt], terms: set[str]) -> dict[int, set[str]]:
    files = Attachment.objects.filter(prompt__in=prompts.filter(has_files=True)).order_by()
    found: dict[int, set[str]] = {}
    for prompt_id, name, text in files.values_list("prompt", "name", "text").iterator(chunk_size=20):
        found.setdefault(prompt_id, set()).update(_terms_in(f"{name}\n{text}", terms))
    return found


def _terms_in(text: str, terms: set[str]) -> set[str]:
    folded = fold(text)
    return {term for term in terms if term in folded}
