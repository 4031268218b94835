"""Giving a prompt or a model the same name in every file that `palate rank` reads."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cache

from exchange.readers import Notice, VoteLog
from exchange.readers.cells.values import listed


@dataclass
class _Prompt:
    key: str
    texts: set[str] = field(default_factory=set)


class PromptKeys:
    """Files name a prompt by its id, its text or both, and perhaps a turn. The first to name one gives its key."""

    def __init__(self) -> None:
        self._by_id: dict[str, dict[int, _Prompt]] = {}  # And then by turn, which is 0 where none is named.
        self._by_text: dict[str, dict[int, _Prompt]] = {}
        self._comparable = cache(lambda text: " ".join(text.casefold().split()))

    def apply(self, log: VoteLog) -> None:
        """Replace the log's keys. As in a study, each turn of a conversation gets its own."""
        rows = list(zip(log.prompt_key, log.prompt_id, log.prompt, log.turn, strict=True))
        keys = {}
        clashes = []
        new = []
        for row in dict.fromkeys(rows):
            key, prompt_id, text, turn = row
            text = self._comparable(text)
            turn = turn or 0
            same_id = self._with_id(prompt_id, turn)
            if same_id and text and same_id.texts and text not in same_id.texts:
                clashes.append(prompt_id)
                same_id = None
                key = f"{key}\0{text}"
            if known := same_id or _at_turn(self._by_text.get(text, {}), turn):
                key = known.key
            elif key and turn > 1:
                key = f"{key}\0{turn}"
            keys[row] = key
            new.append((key, prompt_id, text, turn))
        for details in new:  # Only now, or two ids of one file would be merged for having one text.
            self._remember(*details)
        log.prompt_key = [keys[row] for row in rows]
        if clashes:
            warning = (
                f"{log.name}: ids that have another text in the votes are matched by text: {listed(set(clashes))}."
            )
            log.warnings.append(Notice(warning))

    def _with_id(self, prompt_id: str, turn: int) -> _Prompt | None:
        """A file that has no column for the turn may write it after the id, as in 81-2."""
        if prompt_id in self._by_id:
            return _at_turn(self._by_id[prompt_id], turn)
        if turn:
            return self._by_id.get(f"{prompt_id}-{turn}", {}).get(0)
        stem, _, ending = prompt_id.rpartition("-")
        turns = self._by_id.get(stem, {})
        return next((prompt for number, prompt in turns.items() if number and str(number) == ending), None)

    def _remember(self, key: str, prompt_id: str, text: str, turn: int) -> None:
        for index, name in ((self._by_id, prompt_id), (self._by_text, text)):
            if name:
                prompt = index.setdefault(name, {}).setdefault(turn, _Prompt(key))
                if text and prompt.key == key:
                    prompt.texts.add(text)


def _at_turn(turns: dict[int, _Prompt], turn: int) -> _Prompt | None:
    if turns and not turn:
        return turns[min(turns)]
    return turns.get(turn) or turns.get(0)


def respell_models(log: VoteLog, known: Iterable[str]) -> None:
    spellings = {name.casefold(): name for name in known}
    changes = {name: spellings.get(name.casefold(), name) for name in models_of(log)}
    log.model_a = [changes[name] for name in log.model_a]
    log.model_b = [changes[name] for name in log.model_b]


def models_of(log: VoteLog) -> set[str]:
    return {*log.model_a, *log.model_b}
