"""Which names there are: the well-known ones of `known.toml`, and those of a study's own models."""

import re
import tomllib
from collections.abc import Iterator
from dataclasses import dataclass, field
from enum import Enum
from functools import cache
from importlib.resources import files

from voting.blinding.names.folding import Folded

# Admins label contestants with such words, and answers use them all the time.
_LABELS = re.compile(
    r"accounts|agent|ai|alpha|answer|assistant|balanced|base|baseline|best|beta|big|blue|bot|brief|candidate|casual"
    r"|challenger|chat|cheap|cloud|code|concise|control|creative|current|custom|default|detailed|direct|draft|expert"
    r"|fast|final|first|flash|for|formal|four|free|friendly|gamma|good|green|human|instruct|instructions|internal"
    r"|large|latest|left|legacy|light|lite|llm|local|long|main|max|medium|mini|model|models|new|old|one|open|option"
    r"|original|our|plain|plus|polite|premium|preview|pro|prod|production|prompt|python|quick|red|reference|response"
    r"|right|second|short|simple|slow|small|smart|staging|standard|strong|support|system|terse|test|text|the|thinking"
    r"|three|tiny|tuned|turbo|two|variant|verbose|version|warm|weak|with|without|you|your"
    r"|blunt|guided|prompted|soup|specialist|thorough|vanilla"  # As `palate steer serve` names its models.
)
_PART = re.compile(r"\d+|[^\d\s!-/:-@\[-`{-~·・]+")
_RELEASE = re.compile(r"(?:[-@](?:\d{4}-\d\d-\d\d|\d{8}|latest)|:[\w.-]+|\.gguf| \([^()]*\))$")
_CODED = re.compile(r"[A-Za-z]\d+-\w+|\w+-\d{3,}|o\d")  # Such as o3-mini.
_VIRAMAS = "\u0bcd\u0c4d\u0ccd\u0d4d\u0dca"  # In South Indian scripts, a case ending takes this sign's place.
_CYRILLIC = str.maketrans("abcdefghijklmnopqrstuvwyz", "абкдефгхижклмнопкрстуввиз")


class Kind(Enum):
    """How readily a spelling is taken for the name."""

    COINED = "coined"  # Even inside a longer word.
    PROPER = "proper"  # In any letter case.
    WORD = "word"  # When written as a name, since it is also a word.
    EVERYDAY = "everyday"  # When its surroundings speak of a model.


@dataclass(frozen=True)
class Family:
    """One name in all its spellings. `known.toml` explains the patterns."""

    name: str
    is_maker: bool = False
    before: re.Pattern[str] | None = field(default=None, compare=False)
    after: re.Pattern[str] | None = field(default=None, compare=False)
    nearby: re.Pattern[str] | None = field(default=None, compare=False)


@dataclass(frozen=True)
class Spelling:
    parts: tuple[str, ...]  # Folded runs of letters or of digits.
    kind: Kind
    family: Family

    @property
    def letters(self) -> str:
        return "".join(self.parts)


def parts_of(name: str) -> tuple[str, ...]:
    skeleton = Folded(name.replace("_", " ")).skeleton
    return tuple(_PART.findall(skeleton))


@cache
def known_spellings() -> tuple[Spelling, ...]:
    return tuple(_read_known_spellings())


def _read_known_spellings() -> Iterator[Spelling]:
    known = tomllib.loads(files(__package__).joinpath("known.toml").read_text(encoding="utf-8"))
    for section in ("models", "makers"):
        is_maker = section == "makers"
        for name, entry in known[section].items():
            family = _family(name, entry, is_maker=is_maker)
            for kind, spelling in _spellings(entry):
                yield Spelling(parts_of(spelling), kind, family)
        for kind, spelling in _spellings(known[f"other_{section}"]):
            yield Spelling(parts_of(spelling), kind, Family(spelling, is_maker))


def own_spellings(name: str) -> Iterator[Spelling]:
    """What gives away the contestant "acme/Zebulon-Heron-9b": all of that, "Zebulon", "Acme" and perhaps "Heron"."""
    name = name.strip()
    maker, _, model = name.rpartition("/")
    bare_model = _RELEASE.sub("", model)
    whole = Family("".join(parts_of(bare_model)))
    for form in (name, _RELEASE.sub("", name), model, bare_model):
        parts = parts_of(form)
        if len(parts) > 1 and (_telling_words(form) or _CODED.fullmatch(form)):
            yield Spelling(parts, Kind.PROPER, whole)
    words = _telling_words(bare_model) or _telling_words(model)
    for word in words[:1] + _telling_words(maker)[:1]:
        yield Spelling((word,), Kind.WORD, Family(word))
        in_cyrillic = word.replace("x", "ks").translate(_CYRILLIC)
        yield Spelling(parts_of(in_cyrillic), Kind.WORD, Family(word))
    for word in words[1:]:
        yield Spelling((word,), Kind.EVERYDAY, Family(word))


def _telling_words(name: str) -> list[str]:
    return [part for part in parts_of(name) if _is_telling(part)]


def _is_telling(part: str) -> bool:
    is_chinese_or_korean = part[0] >= "\u3400"
    shortest = 2 if is_chinese_or_korean else 3
    return part[0].isalpha() and len(part) >= shortest and not _LABELS.fullmatch(part)


def _spellings(entry: dict[str, str]) -> Iterator[tuple[Kind, str]]:
    for kind in Kind:
        for spelling in _split(entry.get(kind.value, "")):
            yield kind, spelling.rstrip(_VIRAMAS)


def _split(entries: str) -> list[str]:
    return [entry.strip() for entry in entries.split(",") if entry.strip()]


def any_of(entries: str) -> str:
    """A pattern for any of these words, given with commas between, as they stand in `Folded.lower`."""
    folded = {Folded(word).lower for word in _split(entries)}
    longest_first = sorted(folded, key=lambda word: (-len(word), word))
    return f"(?:{'|'.join(map(re.escape, longest_first))})"


def _family(name: str, entry: dict[str, str], *, is_maker: bool) -> Family:
    def pattern(key: str, template: str) -> re.Pattern[str] | None:
        return re.compile(template.format(any_of(entry[key]))) if key in entry else None

    return Family(
        name,
        is_maker,
        before=pattern("before", r"(?<![a-zа-я]){}[-. ·・]?\Z"),
        after=pattern("after", r"[-. ·・]?{}(?![a-z0-9])"),
        nearby=pattern("nearby", r"\b{}\b"),
    )
