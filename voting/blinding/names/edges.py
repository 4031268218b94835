"""Where a name begins and ends: word edges in each script, case endings, and the version that follows."""

import re
import unicodedata
from functools import lru_cache

from voting.blinding.names.catalogue import Family, Kind, any_of
from voting.blinding.names.folding import Folded

_LONGEST_ENDING = 10
_UNMISTAKABLE_LENGTH = 6  # Hardly any other word starts with "Google", but many start with "Klod".
_OTHER_NAMES = re.compile(any_of("Claudet, Claudel, Geminid"))

_UNSPACED = {"CJK", "HIRAGANA", "THAI", "LAO", "KHMER", "MYANMAR", "TIBETAN"}
_OFTEN_UNSPACED = {"KATAKANA", "HANGUL", "ETHIOPIC"}
_PREFIXES = re.compile(r"(?<!\w)(?:[وف]?[بلك]?(?:ال)?|ו?ש?[בלמהכ]?)\Z")
_LONGEST_PREFIX = 4
_PARTICLES = re.compile(any_of("가, 이, 는, 은, 를, 을, 의, 에, 와, 과, 로, 도, 라, 입, 예, 야, 사"))
# A script that is not listed here takes any ending.
_ENDINGS = {
    "LATIN": any_of(
        "s, a, u, e, i, y, n, em, om, ou, ov, ova, ove, ovi, ovo, ovy, ovu, ovim, ovom, owi, owy, owa, iem, ie, "
        "ja, ju, jem, jev, in, en, il, ist, ilt, lla, lta, lle, ssa, sta, illa, ilta, ille, issa, ista, iin, "
        "nak, nek, nal, nel, tol, rol, ban, ben, val, vel, hoz, hez, ul, ului, os, ui, ek, ko, ren, "
        "dan, den, nin, nya, im, yim, um, dir, dur, k, ksi, model, modell, modellen"
    ),
    "CYRILLIC": any_of("а, у, е, ы, и, і, я, ю, ь, ом, ем, ой, ою, ов, ова, ові, ът, овский, дың, тың, ын, ийн"),
    "GREEK": any_of("ς"),
    "ARABIC": any_of("ي, م"),
    "HEBREW": any_of("י"),
}
_ENDING_PATTERNS = {script: re.compile(endings) for script, endings in _ENDINGS.items()}

_WORD_END = r"(?![a-zа-я0-9])"
_EDITIONS = any_of(
    "opus, sonnet, haiku, instant, pro, flash, lite, ultra, nano, micro, mini, turbo, large, medium, small, nemo, "
    "max, plus, premier, scout, maverick, instruct, coder, reasoner, oss, vl, distill, "
    "ソネット, オーパス, ハイク, プロ, フラッシュ, 소네트, 소넷, 오푸스, 하이쿠, сонет, соннет, опус"
)
_SIZE = r"(?:\d{1,2}x|a)?\d{1,3}(?:\.\d)?[bk]"
_NUMBER = r"[vrko]?\d(?:[.,]\d{1,2}){0,2}[onv]?"
_CAPITALISED = r"(?-i:Code|Chat|Advanced|Beta)"
_HYPHENATED = r"\d{2,8}|chat|it|latest|preview|exp|thinking|vision|base|code|light|r\+?"
_VERSION = re.compile(
    rf"(?:[- :・]?(?:{_SIZE}|{_NUMBER}|{_EDITIONS}|{_CAPITALISED}){_WORD_END}(?!%)|-(?:{_HYPHENATED}){_WORD_END}"
    rf"| \({_SIZE}\)|(?<= r)\+){{1,8}}",
    re.IGNORECASE,
)
_COMPANY_WORDS = any_of("AI, bot, Cloud, Labs, DeepMind, Brain, Research, Platforms, PBC, o1, o3, クラウド, 클라우드")
_COMPANY = re.compile(rf"(?:[- .]?{_COMPANY_WORDS}{_WORD_END}){{1,3}}")


def starts_a_word(text: Folded, start: int, kind: Kind) -> bool:
    if start == 0 or kind is Kind.COINED or _is_edge(text, start, kind):
        return True
    script = _script(text.lower[start])
    if script in ("ARABIC", "HEBREW"):
        return bool(_PREFIXES.search(text.lower, max(0, start - _LONGEST_PREFIX), start))
    return False


def end_of_word(text: Folded, start: int, end: int, kind: Kind, *, is_one_word: bool) -> int | None:
    """Where a name ends with its case ending, or None if it is only the start of another word."""
    if end == len(text.lower) or _is_edge(text, end, kind):
        return end
    script = _script(text.lower[end])
    if script == "HANGUL":
        return end if _PARTICLES.match(text.lower, end) else None
    rest = _rest_of_word(text.lower, end)
    is_short = len(rest) <= _LONGEST_ENDING
    if kind is Kind.COINED or (kind is Kind.PROPER and is_one_word and _starts_a_compound(text, start, end)):
        return end + len(rest) if is_short else end
    if script in _ENDING_PATTERNS:
        inflects = is_one_word and kind is not Kind.EVERYDAY
        is_ending = inflects and bool(_ENDING_PATTERNS[script].fullmatch(rest))
    else:
        is_ending = is_short and script not in ("KATAKANA", "DIGIT")
    return end + len(rest) if is_ending else None


def end_of_title(text: Folded, end: int, family: Family) -> int:
    """Where the words that belong to a name end, as "3.5 Sonnet" or "Cloud" would give it away by themselves."""
    if text.lower[end - 1].isdigit() and text.lower[end : end + 1].isdigit():
        return end
    if company := _COMPANY.match(text.lower, end):
        end = company.end()
    if not family.is_maker and (version := _VERSION.match(text.cased, end)):
        end = version.end()
    return end


def _starts_a_compound(text: Folded, start: int, end: int) -> bool:
    """As in "Googlemodell" or "Claudeksi". No list of endings would cover every language."""
    is_unmistakable = end - start >= _UNMISTAKABLE_LENGTH and text.cased[start].isupper()
    return is_unmistakable and text.lower[end].isalpha() and not _OTHER_NAMES.match(text.lower, start)


def _is_edge(text: Folded, position: int, kind: Kind) -> bool:
    script = _script(text.lower[position])
    if not script or script in _UNSPACED or script != _script(text.lower[position - 1]):
        return True
    if kind in (Kind.COINED, Kind.PROPER) and (script in _OFTEN_UNSPACED or _is_camel_hump(text.cased, position)):
        return True
    return text.is_joint(position)


def _is_camel_hump(cased: str, position: int) -> bool:
    has_small_neighbour = cased[position - 1].islower() or cased[position + 1 : position + 2].islower()
    return cased[position].isupper() and has_small_neighbour


def _rest_of_word(lower: str, start: int) -> str:
    """Cut off just past the longest ending."""
    script = _script(lower[start])
    window = lower[start : start + _LONGEST_ENDING + 1]
    for length, character in enumerate(window):
        if _script(character) != script:
            return window[:length]
    return window


@lru_cache(maxsize=4096)
def _script(character: str) -> str:
    """Such as LATIN or THAI. Empty for what is no part of a word."""
    if character.isdigit():
        return "DIGIT"
    if unicodedata.category(character)[0] not in "LM":
        return ""
    return re.split("[ -]", unicodedata.name(character, ""))[0]
