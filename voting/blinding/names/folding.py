"""Read a text as a person would, through markup, escapes and look-alike characters."""

import html
import re
import unicodedata
from bisect import bisect_right
from functools import cached_property
from itertools import accumulate
from urllib.parse import unquote

_GONE = "\0"  # Stands for a character that is read past, so that the others keep their places for now.
_MAX_REMEMBERED_CHARACTERS = 20_000

_MARKUP = "*_`~\\"
# Accents, Hebrew and Arabic vowel points, kana voicing, variation selectors and blank fillers. The vowel signs of
# Indian scripts and Thai are not among them, as they tell words apart.
_OPTIONAL = re.compile(
    "[\u0300-\u036f\u0591-\u05bd\u05bf-\u05c2\u0640\u064b-\u065f\u0670\u093c\u09bc\u115f\u1160\u180b-\u180f"
    "\u1ab0-\u1aff\u1dc0-\u1dff\u20d0-\u20ff\u3099\u309a\ufe00-\ufe0f\U000e0100-\U000e01ef]"
)
_VARIANTS = str.maketrans("‐‒–−־’‘ʼ׳ıیىک", "-----''''iييك")
_LOOK_ALIKES = str.maketrans("аеорсухіѕјԁԛԝӏαοιρνς", "aeopcyxisjdqwlaoipvσ")
_DECORATED_LETTER = re.compile(r"(?:LATIN LETTER SMALL CAPITAL|NEGATIVE \w+ LATIN CAPITAL LETTER) ([A-Z])")
# These look Latin only as capitals, and count as Latin only next to it: Ukrainian "Мета" is an ordinary word.
_CAPITAL_LOOK_ALIKES = str.maketrans("ВКМНТΒΕΗΚΜΝΤΧΥΖ", "BKMHTBEHKMNTXYZ")
_MIXED_SCRIPTS = re.compile(r"[Α-я](?:(?<=[A-Za-z].)[Α-я]{0,2}|[Α-я]{0,2}(?=[A-Za-z]))")

_ESCAPE = re.compile(
    r"&(?:#\d{1,7}|#[xX][0-9A-Fa-f]{1,6}|[A-Za-z]{2,24});"
    r"|%(?:[2-7][0-9A-F]|[CD][0-9A-F]%[89AB][0-9A-F]|E[0-9A-F](?:%[89AB][0-9A-F]){2})"
    r"|\\u[0-9A-Fa-f]{4}"
    r"|<(?:/?(?:b|i|u|s|em|strong|span|sub|sup|code|mark|wbr) ?/?|!-- ?--)>"
)
_SPLIT_HANGUL = re.compile("[\u1100-\u1112][\u1161-\u1175][\u11a8-\u11c2]?")
_SPELLED_OUT = re.compile(r"[-. ](?<=\b[A-Za-z].)(?<!'..)[A-Za-z](?:[-. ][A-Za-z]\b)++")
_ADDRESS = r"\]\([^\s()\[\]]{0,300}+"
_LINK_MARKUP = re.compile(rf"{_ADDRESS}\)|[\[\]]")
_LINK_IN_A_WORD = re.compile(rf"\[(?<=[A-Za-z].)[A-Za-z]++\]\(|{_ADDRESS}\)[A-Za-z\[]")
_UNFINISHED = re.compile(rf"(?:\[[A-Za-z]{{0,24}}\]?|{_ADDRESS}\)?|[&<\\][#/!\w -]{{0,8}}|(?:%\w{{0,2}}){{1,3}})\Z")
_LONGEST_UNFINISHED = 310


class _PlainCharacters(dict[int, str]):
    """A table for `str.translate` that gives one character for one, and fills itself as characters are met."""

    def __missing__(self, code: int) -> str:
        plain = _plain_character(chr(code))
        if len(self) < _MAX_REMEMBERED_CHARACTERS:
            self[code] = plain
        return plain


def _plain_character(character: str) -> str:
    if character in _MARKUP or unicodedata.category(character) == "Cf":
        return _GONE
    bare = _OPTIONAL.sub("", unicodedata.normalize("NFKD", character))
    if len(bare) > 1:
        return character
    if decorated := _DECORATED_LETTER.fullmatch(unicodedata.name(character, "")):
        return decorated[1]
    return bare.translate(_VARIANTS) or _GONE


_PLAIN = _PlainCharacters()


class Folded:
    """A text in plain characters, with the way back to the original.

    `cased`, `lower` and `skeleton` have one length. In `skeleton`, letters that look alike are alike.
    """

    def __init__(self, original: str) -> None:
        text = _ESCAPE.sub(_unescape, original)
        if not text.isascii():
            text = _SPLIT_HANGUL.sub(_compose, text)
            text = _MIXED_SCRIPTS.sub(lambda match: match[0].translate(_CAPITAL_LOOK_ALIKES), text)
        self._in_place = _SPELLED_OUT.sub(_close_up, text.translate(_PLAIN))
        self.cased = self._in_place.replace(_GONE, "")
        self.lower = self.cased.lower()
        self.skeleton = self.lower if self.lower.isascii() else self.lower.translate(_LOOK_ALIKES)
        self._original = original

    @cached_property
    def _joints(self) -> list[int]:
        """For each character that was read past, how many kept ones came before it."""
        pieces = self._in_place.split(_GONE)[:-1]
        return list(accumulate(map(len, pieces)))

    def is_joint(self, position: int) -> bool:
        """Whether something was read past just before this position."""
        return self._in_place[self.original_start(position) - 1] == _GONE

    def is_set_off(self, position: int) -> bool:
        """Whether code or emphasis begins at this position."""
        return self._original.endswith(("`", "*"), 0, self.original_start(position))

    def original_start(self, position: int) -> int:
        return position + bisect_right(self._joints, position)

    def original_end(self, position: int) -> int:
        """Where the character before this position ends, with all of its escape and its accents."""
        start = self.original_start(position - 1)
        whole = _ESCAPE.match(self._original, start) or _SPLIT_HANGUL.match(self._original, start)
        end = whole.end() if whole else start + 1
        while _is_accent(self._original[end : end + 1]):
            end += 1
        return end


def fold_both_ways(text: str) -> list[Folded]:
    """The text folded as written and, where a link splits a word, also as it reads without the addresses."""
    readings = [Folded(text)]
    if "](" in text and _LINK_IN_A_WORD.search(text):
        readings.append(Folded(_without_link_markup(text)))
    return readings


def settled_length(text: str, *, lookahead: int) -> int:
    """How much of a growing text has `lookahead` readable characters after it, whatever comes next."""
    unfinished = _UNFINISHED.search(text, max(0, len(text) - _LONGEST_UNFINISHED))
    finished = text[: unfinished.start()] if unfinished else text
    folded = Folded(_without_link_markup(finished))
    settled = len(folded.cased) - lookahead
    return folded.original_end(settled) if settled > 0 else 0


def _without_link_markup(text: str) -> str:
    return _LINK_MARKUP.sub(lambda match: _GONE * len(match[0]), text)


def _unescape(match: re.Match[str]) -> str:
    escape = match[0]
    if escape.startswith("<"):
        meaning = ""
    elif escape.startswith("\\"):
        meaning = chr(int(escape[2:], 16))
    else:
        meaning = html.unescape(unquote(escape))
    return meaning.ljust(len(escape), _GONE)


def _compose(match: re.Match[str]) -> str:
    return unicodedata.normalize("NFC", match[0]).ljust(len(match[0]), _GONE)


def _close_up(match: re.Match[str]) -> str:
    return re.sub("[-. ]", _GONE, match[0])


def _is_accent(character: str) -> bool:
    return bool(character) and unicodedata.category(character) in ("Mn", "Lm") and _PLAIN[ord(character)] == _GONE
