"""One full PromptRow for each prompt, from every row that mentions it."""

import unicodedata
from collections import defaultdict
from dataclasses import replace
from typing import NamedTuple

from exchange.readers.cells.calls import comparable_tools
from exchange.readers.cells.values import quote
from exchange.readers.problems import Notice
from exchange.readers.records import Calls, FileRow, PromptRow
from exchange.readers.rows.letter_case import commonest_spellings


class _Text(NamedTuple):
    """What a model is given, apart from tools."""

    turns: tuple[str, ...]
    context: tuple[tuple[str, str], ...]
    context_calls: Calls
    files: tuple[FileRow, ...]


def _text_of(prompt: PromptRow) -> _Text:
    return _Text(tuple(map(_comparable, prompt.turns)), prompt.context, prompt.context_calls, prompt.files)


def _comparable(turn: str) -> str:
    """Without what changes when a text is saved by another program."""
    turn = turn.replace("\r\n", "\n").replace("\r", "\n")
    turn = turn.replace("\xa0", " ").strip()
    return unicodedata.normalize("NFC", turn)


def _is_start_of(prompt: PromptRow, whole: PromptRow) -> bool:
    """The same conversation, perhaps seen up to a turn. A row need not repeat its tools or files."""
    text = _text_of(prompt)
    known = _text_of(whole)
    if text._replace(files=()) != known._replace(turns=known.turns[: len(text.turns)], files=()):
        return False
    if prompt.tools and comparable_tools(prompt.tools) != comparable_tools(whole.tools or prompt.tools):
        return False
    files_so_far = tuple(file for file in whole.files if file.turn <= len(prompt.turns))
    return not prompt.files or prompt.files == files_so_far


def _fullest_first(prompt: PromptRow) -> tuple[bool, int, bool, bool]:
    return not prompt.prompt_id, -len(prompt.turns), not prompt.files, not prompt.tools


class JoinedPrompts:
    """An id names one text; a text may have several ids."""

    def __init__(self, mentions: list[PromptRow], warnings: list[Notice]) -> None:
        self._warnings = warnings
        self._topics = commonest_spellings((prompt.topic for prompt in mentions), "topic", warnings)
        self._by_id: dict[str, PromptRow] = {}
        self._by_text: dict[_Text, dict[str, PromptRow]] = defaultdict(dict)  # And then by tools.
        self._clashes: set[str] = set()
        self.resolved: dict[PromptRow, PromptRow] = {}
        distinct = dict.fromkeys(mentions)
        written = [prompt for prompt in distinct if prompt.turns]
        topics = {_text_of(prompt): prompt.topic for prompt in reversed(written) if prompt.topic}
        for prompt in sorted(written, key=_fullest_first):
            text = _text_of(prompt)
            topic = prompt.topic or topics.get(text, "")
            with_topic = replace(prompt, turns=tuple(prompt.turns), topic=self._topics.get(topic, topic))
            self.resolved[prompt] = self._add(with_topic, text)
        self._complete([prompt for prompt in distinct if prompt.reference or prompt.tools])
        self.all = list(dict.fromkeys(self.resolved[prompt] for prompt in written))
        self._warn_of_clashes()

    def _add(self, prompt: PromptRow, text: _Text) -> PromptRow:
        if known := self._by_id.get(prompt.prompt_id):
            if _is_start_of(prompt, known):
                return known
            self._clashes.add(prompt.prompt_id)
            prompt = replace(prompt, prompt_id="")
        by_tools = self._by_text[text]
        if not prompt.prompt_id and not prompt.tools and len(by_tools) == 1:  # Not every log repeats the tools.
            return next(iter(by_tools.values()))
        first = by_tools.setdefault(comparable_tools(prompt.tools), prompt)
        return self._by_id.setdefault(prompt.prompt_id, prompt) if prompt.prompt_id else first

    def _complete(self, mentions: list[PromptRow]) -> None:
        """Any one row of a prompt may give its reference, or its tools."""
        completed: dict[PromptRow, PromptRow] = {}
        disputed: dict[PromptRow, None] = {}
        for mention in mentions:
            prompt = self.resolved.get(mention) or self._by_id.get(mention.prompt_id)
            if not prompt:
                continue
            so_far = completed.get(prompt, prompt)
            reference = so_far.reference or mention.reference
            if mention.reference and mention.reference.split() != reference.split():
                disputed[prompt] = None
            completed[prompt] = replace(so_far, reference=reference, tools=so_far.tools or mention.tools)
        if completed:
            self.resolved = {mention: completed.get(prompt, prompt) for mention, prompt in self.resolved.items()}
            self._by_id = {prompt_id: completed.get(prompt, prompt) for prompt_id, prompt in self._by_id.items()}
        sentence = "Prompts with several references ({count:,} in all, such as {first}) keep the first."
        self._warn(sentence, [prompt.turns[0] for prompt in disputed])

    def _warn_of_clashes(self) -> None:
        if self._clashes:
            ids = ", ".join(sorted(self._clashes)[:5])
            self._warnings.append(Notice(f"Different prompts share an id ({ids}). The first of each keeps it."))
        parted = [text.turns[0] for text, by_tools in self._by_text.items() if _is_parted(by_tools)]
        sentence = "Texts with different tools ({count:,} in all, such as {first}) make a prompt for each set."
        self._warn(sentence, parted)

    def _warn(self, sentence: str, texts: list[str]) -> None:
        if texts:
            self._warnings.append(Notice(sentence.format(count=len(texts), first=quote(texts[0]))))

    def is_open(self, prompt: PromptRow) -> bool:
        """Whether it is left to the import to tell which prompt a bare id means."""
        return not prompt.turns and bool(prompt.ids_of or prompt.prompt_id in self._clashes)

    def resolve(self, prompt: PromptRow) -> PromptRow:
        if prompt.turns:
            return self.resolved[prompt]
        if prompt.topic in self._topics:
            prompt = replace(prompt, topic=self._topics[prompt.topic])
        return prompt if self.is_open(prompt) else self._by_id.get(prompt.prompt_id, prompt)


def _is_parted(by_tools: dict[str, PromptRow]) -> bool:
    """Ids of their own show that it is meant."""
    return len(by_tools) > 1 and not all(prompt.prompt_id for prompt in by_tools.values())
