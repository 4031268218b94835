"""Find every place where a text spells a name. Whether it is hidden there is for `giveaways.py` to say."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache, lru_cache
from itertools import filterfalse

from voting.blinding.names import edges
from voting.blinding.names.catalogue import Family, Kind, Spelling, known_spellings, own_spellings
from voting.blinding.names.folding import Folded

_GAP = r"[ )+]{0,2}+[-./(:@'·・]?+"  # What may stand between the parts of a name.
_LONGEST_GAP = 3
_GAP_CHARACTERS = str.maketrans("", "", " )+-./(:@'·・")
# None may stand in "4o" or "o3", as "o" is a word in several languages.
_CLOSED_GAP = re.compile(r"(?<=\d) (?=[a-z]\b)|(?<=^[a-z]) (?=\d)")
_STRONGEST_FIRST = list(Kind)


@dataclass(frozen=True)
class Mention:
    """Positions are those of the folded text."""

    family: Family
    kind: Kind
    start: int
    word_end: int
    end: int  # With the version or the company's title.

    @property
    def has_title(self) -> bool:
        return self.end > self.word_end


class _Index:
    """Spellings, and one pattern that finds them all."""

    def __init__(self, spellings: Iterable[Spelling]) -> None:
        self._by_letters: dict[str, Spelling] = {}
        paths = set()
        for spelling in sorted(spellings, key=lambda spelling: _STRONGEST_FIRST.index(spelling.kind)):
            self._by_letters.setdefault(spelling.letters, spelling)
            paths.add(_CLOSED_GAP.sub("", " ".join(spelling.parts)))
        self._pattern = re.compile(_tree(paths) or "(?!)")

    def find(self, text: Folded) -> Iterator[Mention]:
        position = 0
        while match := self._pattern.search(text.skeleton, position):
            mention = self._mention(text, match) or self._shorter_mention(text, match)
            if mention:
                yield mention
            position = mention.word_end if mention else match.start() + 1

    def _shorter_mention(self, text: Folded, match: re.Match[str]) -> Mention | None:
        """The longest spelling may be a false one, as "Mistral AI" is in "Mistral aims high"."""
        shorter: re.Match[str] | None = match
        while shorter and (shorter := self._pattern.match(text.skeleton, match.start(), shorter.end() - 1)):
            if mention := self._mention(text, shorter):
                return mention
        return None

    def _mention(self, text: Folded, match: re.Match[str]) -> Mention | None:
        start, end = match.span()
        letters = match[0].translate(_GAP_CHARACTERS)
        spelling = self._by_letters[letters]
        is_one_word = letters == match[0]
        kind = spelling.kind
        if kind is Kind.COINED and not is_one_word:
            kind = Kind.PROPER  # Or "open air" would be a name.
        if not edges.starts_a_word(text, start, kind):
            return None
        if "(" in match[0] and text.lower.startswith(")", end):
            end += 1
        title_end = edges.end_of_title(text, end, spelling.family)
        if title_end > end:
            return Mention(spelling.family, kind, start, end, title_end)
        word_end = edges.end_of_word(text, start, end, kind, is_one_word=is_one_word)
        if word_end is None:
            return None
        title_end = edges.end_of_title(text, word_end, spelling.family)
        return Mention(spelling.family, kind, start, word_end, title_end)


def _tree(paths: set[str]) -> str:
    """A pattern for these strings that branches letter by letter, so that few are tried at any one place."""
    endings = defaultdict(set)
    for path in paths - {""}:
        endings[path[0]].add(path[1:])
    branches = []
    for first in sorted(endings, reverse=True):
        step = _GAP if first == " " else re.escape(first)
        branches.append(step + _tree(endings[first]))
    if not branches:
        return ""
    if "" in paths:
        return f"(?:{'|'.join(branches)})?"
    return f"(?:{'|'.join(branches)})" if len(branches) > 1 else branches[0]


def _is_ascii(spelling: Spelling) -> bool:
    return spelling.letters.isascii()


@cache
def _known_beyond_ascii() -> _Index:
    """Kept apart, as most answers need not be searched for them."""
    return _Index(filterfalse(_is_ascii, known_spellings()))


@cache
def _known_families() -> dict[str, Family]:
    return {spelling.letters: spelling.family for spelling in known_spellings()}


class Finder:
    """Finds the well-known names and those of one study's models."""

    def __init__(self, names: Sequence[str]) -> None:
        words = []
        whole_names = []
        for name in names:
            for spelling in own_spellings(name):
                if len(spelling.parts) > 1:
                    whole_names.append(spelling)
                else:
                    words.append(_as_known(spelling))
        self._families = _Index([*filter(_is_ascii, known_spellings()), *words])
        self._whole_names = _Index(whole_names)
        self.longest = max(map(_longest_match, words + whole_names), default=0)

    def find(self, text: Folded) -> list[Mention]:
        """In no order. They may overlap."""
        mentions = [*self._families.find(text), *self._whole_names.find(text)]
        if not text.lower.isascii():
            mentions += _known_beyond_ascii().find(text)
        return mentions


def _as_known(spelling: Spelling) -> Spelling:
    """A contestant called "llama" shares the well-known family, and so its other meanings."""
    family = _known_families().get(spelling.family.name, spelling.family)
    return replace(spelling, family=family)


def _longest_match(spelling: Spelling) -> int:
    gaps = len(spelling.parts) - 1
    return len(spelling.letters) + gaps * _LONGEST_GAP


@lru_cache(maxsize=64)
def finder_for(names: frozenset[str]) -> Finder:
    return Finder(sorted(names))
