"""Decide which of an answer's names are hidden. docs/masking.md gives the rule.

No decision depends on who wrote the answer, or on which model was named before: either would tell the voter.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from voting.blinding.names import cues
from voting.blinding.names.catalogue import Family, Kind
from voting.blinding.names.edges import end_of_title
from voting.blinding.names.folding import Folded, fold_both_ways
from voting.blinding.names.mentions import Finder, Mention

_WORD = re.compile(r"[A-Za-z][A-Za-z0-9]*")

Span = tuple[int, int]


@dataclass(frozen=True)
class Memory:
    """What has been hidden so far in a conversation."""

    has_hidden: bool = False
    small_names: frozenset[str] = frozenset()  # Such as the "llama" of "i am llama".
    self_given_names: frozenset[str] = frozenset()

    def __or__(self, other: "Memory") -> "Memory":
        return Memory(
            self.has_hidden or other.has_hidden,
            self.small_names | other.small_names,
            self.self_given_names | other.self_given_names,
        )


class Source:
    """The names in a text that the models were given. Most answers hold no name, so it is read only when needed."""

    def __init__(self, text: str, finder: Finder) -> None:
        self._original = text
        self._finder = finder

    def frees(self, mention: Mention) -> bool:
        if mention.kind is Kind.EVERYDAY:
            return self.spells(mention.family)
        return self._families.get(mention.family, False)

    def spells(self, family: Family) -> bool:
        """Whether it holds the name at all, if only as something else."""
        return family in self._families

    @cached_property
    def words(self) -> set[str]:
        return set(_WORD.findall(self._text.lower))

    @cached_property
    def _text(self) -> Folded:
        return Folded(self._original)

    @cached_property
    def _families(self) -> dict[Family, bool]:
        """Each name that it holds, and whether it ever means the model or the maker."""
        families: dict[Family, bool] = {}
        for mention in self._finder.find(self._text):
            is_meant = mention.kind is not Kind.EVERYDAY and not cues.is_something_else(self._text, mention)
            families[mention.family] = is_meant or families.get(mention.family, False)
        return families


@dataclass(frozen=True)
class Asked:
    typed: Source
    enclosed: Sequence[Source] = ()

    def spells(self, family: Family) -> bool:
        return any(source.spells(family) for source in (self.typed, *self.enclosed))

    def encloses(self, mention: Mention) -> bool:
        return any(source.frees(mention) for source in self.enclosed)


def find_giveaways(text: str, *, finder: Finder, asked: Asked, earlier: Memory) -> tuple[list[Span], Memory]:
    """The spans of `text` to hide, which may overlap, and the memory after them."""
    spans = []
    memory = earlier
    for folded in fold_both_ways(text):
        reading = _Reading(folded, asked, earlier)
        for start, end in reading.hidden_spans(finder.find(folded)):
            spans.append((folded.original_start(start), folded.original_end(end)))
        memory |= reading.memory
    return spans, memory


class _Reading:
    """One pass over an answer. It goes from the start, so that later words never change what was already shown."""

    def __init__(self, text: Folded, asked: Asked, earlier: Memory) -> None:
        self._text = text
        self._asked = asked
        self._has_hidden = earlier.has_hidden
        self._small_names = set(earlier.small_names)
        self._self_given_names = set(earlier.self_given_names)

    @property
    def memory(self) -> Memory:
        return Memory(self._has_hidden, frozenset(self._small_names), frozenset(self._self_given_names))

    def hidden_spans(self, listed: list[Mention]) -> list[Span]:
        mentions = listed + self._unlisted_mentions(listed)
        spans = []
        freed_start = 0
        freed_end = 0
        for mention in sorted(mentions, key=lambda mention: (mention.start, -mention.end)):
            if freed_start < mention.start and mention.word_end <= freed_end:
                continue  # The "Sonnet" of a "Claude Sonnet" that the prompt asks about.
            if self._is_freed(mention):
                freed_start = mention.start
                freed_end = mention.word_end if mention.family.is_maker else mention.end
            elif self._gives_away(mention):
                self._has_hidden = True
                spans.append((mention.start, max(mention.end, freed_end)))
        return spans

    def _is_freed(self, mention: Mention) -> bool:
        """A name on page 80 of a contract may be quoted, but nobody asked a model to own up to it."""
        if self._asked.typed.frees(mention):
            return True
        return self._asked.encloses(mention) and not cues.is_said_of_itself(self._text, mention)

    def _gives_away(self, mention: Mention) -> bool:
        if cues.is_something_else(self._text, mention):
            return False
        if self._asked.encloses(mention):
            return True  # It was not freed, so the answer speaks of itself.
        # After a question on Claude Monet, a bare "Claude" is most likely the painter.
        is_doubtful = self._asked.spells(mention.family) or cues.may_mean_something_else(self._text, mention)
        kind = Kind.EVERYDAY if is_doubtful else mention.kind
        if kind in (Kind.COINED, Kind.PROPER):
            return True
        written = self._text.cased[mention.start : mention.word_end]
        if written.islower():
            if self._is_small_name(mention, kind):
                self._small_names.add(written)
            return written in self._small_names
        if kind is Kind.WORD or self._has_hidden or mention.has_title:
            return True
        return cues.is_presented_as_a_model(self._text, mention) or cues.is_among_talk_of_models(self._text, mention)

    def _is_small_name(self, mention: Mention, kind: Kind) -> bool:
        """Whether a word in small letters is the name all the same."""
        if cues.is_presented_as_a_model(self._text, mention):
            return True
        if kind is Kind.EVERYDAY:
            return False
        return cues.is_set_off_as_a_name(self._text, mention) or cues.is_among_talk_of_models(self._text, mention)

    def _unlisted_mentions(self, listed: list[Mention]) -> list[Mention]:
        """Each use of a name that an answer has given itself, from there on."""
        given_at = dict.fromkeys(self._self_given_names, 0)
        listed_starts = {mention.start for mention in listed}
        for name, start in cues.self_given_names(self._text):
            if start not in listed_starts and name.lower() not in self._asked.typed.words:
                given_at.setdefault(name, start)
        if not given_at:
            return []
        self._self_given_names.update(given_at)
        mentions = []
        for word in _WORD.finditer(self._text.cased):
            if word[0] in given_at and word.start() >= given_at[word[0]]:
                family = Family(word[0])
                end = end_of_title(self._text, word.end(), family)
                mentions.append(Mention(family, Kind.PROPER, word.start(), word.end(), end))
        return mentions
