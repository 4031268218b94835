"""Hide the words by which an answer would tell a voter which model wrote it.

A well-known name is hidden only where the answer speaks of itself; a contestant's own name is hidden everywhere.
"""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import islice

from voting.blinding.model_names import Mention, any_name_pattern, contestant_patterns

PLACEHOLDER = "[hidden]"

_BEFORE = 160  # Characters read on each side of a name, which keeps the time linear.
_AFTER = 32
_LONGEST_KNOWN_NAME = 32
_MAX_JUDGED = 2_000  # Well-known names weighed in one answer. Any further ones are left alone.

_I_AM = r"\b(?:I am|I['’]m|je suis|ich bin|soy|sou|sono|ik ben|я(?: [—–-])?)"
_AI = (
    r"\b(?:AI|A\.I\.|IA|KI|LLM|artificial intelligence|assistant|chatbot|model|modèle|modelo|modello|\w*modell"
    r"|Assistent|asistente|assistente|модель|ассистент)\b"
)
_MADE = r"(?:made|created|developed|trained|built|designed|programmed|fine-tuned|powered|based|released)"
_MARKS = r"[ *_\"“「]*$"

_INTRODUCED = re.compile(
    rf"(?:(?:{_I_AM}|\bmy name(?: is|['’]s)|\bcall me|\bje m'appelle|\bich hei(?:ß|ss)e|\bme llamo|\bmein Name ist"
    r"|\bmi nombre es|\bmeu nome é|\bmi chiamo|\bменя зовут|\byou(?: are|['’]re) (?:talking|chatting|speaking) \w+)"
    r"(?:,? (?:actually|just|not|still|called|named|known as|a version of|based on|powered by|o)\b,?){0,3}"
    rf"|\bI(?: was| am|['’]m| have been|['’]ve been)(?: \w+)? {_MADE}(?: and \w+)? (?:by|at|on)"
    r"(?: [\w ]{1,40}? (?:at|from|of))?"
    r"|\bmy (?:creators?|developers?|makers?|trainers?)(?:,| at| is| are)?"
    r"|(?:我是|我叫|我的名字[是叫]|我由|叫我)(?:由|来自)?|私の名前は|제 이름은"
    rf"){_MARKS}",
    re.IGNORECASE,
)
_SIGNED = re.compile(r"\b(?:regards|sincerely|best|cheers),?\s{1,4}\**$", re.IGNORECASE)
_SPEAKS_OF_ITSELF = re.compile(
    rf"(?:{_I_AM}|\bmy name is|(?:^|, )\W*(?:as|als|como|en tant qu')(?= ?(?:an?|eine?|una?|um)\b))"
    rf"[^.!?\n]{{0,70}}?{_AI}",
    re.IGNORECASE,
)
_CREDIT = re.compile(
    rf"(?:\b(?:by|from|called|named|(?:team|researchers|engineers) at|{_MADE} (?:at|on|upon)|par|von|por|pela|da|от)"
    rf"|компанией|['’]s|\()(?: the)?{_MARKS}",
    re.IGNORECASE,
)
_ARTICLE = re.compile(rf"(?:{_I_AM}|^\W*as) (?:an?|the){_MARKS}", re.IGNORECASE)
_AI_NEXT = re.compile(rf"(?:-\w+)?(?: large)?(?: language)? {_AI}", re.IGNORECASE)
_AS = re.compile(rf"(?:^|, )\W*as{_MARKS}", re.IGNORECASE)
_I_NEXT = re.compile(r"[*_]*(?:,? (?:I|my)\b|, an? (?:AI|large|language))")
_MADE_ME = re.compile(rf"(?: has)? {_MADE} me\b")
_HOUSE_RULES = re.compile(r"(?:OpenAI|Anthropic)['’]s (?:[a-z-]+ ){0,2}(?:polic|guideline)")
_ASIAN_SELF = re.compile(r"我是|我叫|我由|作为|作為|私は|저는|나는")
_ASIAN_CREDIT = re.compile(
    r"[^，。！？,.\n]{0,14}?(?:(?:开发|開發|研发|训练|訓練|推出|创建|创造|打造|旗下)"
    r"[^，。\n]{0,12}?(?:模型|助手|AI|智能|机器人)"
    r"|(?:が|によって)(?:開発|訓練|トレーニング|作成)|(?:에서|이|가) (?:개발|만든|훈련))|\**(?:です|と申します|입니다)"
)
_ASIAN_AI = re.compile(r"(?:模型|助手|名叫|名为|叫做)[，, ]?[*“「]*$")
_SENTENCE_END = re.compile(r"[.!?]\s|[。！？\n]")
_SURNAME = re.compile(r" (?!Opus|Sonnet|Haiku|Code|Instant)[A-Z][a-zé]")
_UNKNOWN_NAME = re.compile(
    r"\b(?:I am|I['’]m|[Mm]y name is) \**(?P<name>[A-Z][\w-]{1,24})\**, an? (?:AI|(?:large )?language model)\b"
)

_Span = tuple[int, int]


def mask_identity(text: str, *, names: Sequence[str], prompt: str, partial: bool = False) -> str:
    """Replace self-identification and the contestants' `names` with `PLACEHOLDER`, unless `prompt` uses the name.

    Pass `partial=True` while the answer is still arriving: its last words are then held back until it is clear
    whether they are a name.
    """
    any_name, contestants = _patterns(tuple(sorted(set(names))))
    spans = [*_self_references(text, any_name, prompt), *_mentions(text, contestants, prompt)]
    shown = len(text)
    if partial:
        shown -= max([_LONGEST_KNOWN_NAME, *map(len, names)]) + _AFTER
    parts = []
    position = 0
    for start, end in sorted(spans):
        if position <= start < shown:
            parts += [text[position:start], PLACEHOLDER]
        if start < shown:
            position = max(position, end)
    return "".join(parts) + text[position : max(shown, 0)]


@lru_cache(maxsize=64)
def _patterns(names: tuple[str, ...]) -> tuple[re.Pattern[str], list[Mention]]:
    return any_name_pattern(names), contestant_patterns(names)


def _mentions(text: str, contestants: list[Mention], prompt: str) -> Iterator[_Span]:
    folded = text.casefold()
    for pattern, clue in contestants:
        if clue not in folded:
            continue
        spans = [match.span() for match in pattern.finditer(text) if not _is_person(match)]
        if spans and not re.search(pattern.pattern, prompt, re.IGNORECASE):
            yield from spans


def _self_references(text: str, any_name: re.Pattern[str], prompt: str) -> Iterator[_Span]:
    found: list[tuple[str, _Span]] = []
    last_end = None
    for match in islice(any_name.finditer(text), _MAX_JUDGED):
        if not _is_person(match) and _names_the_speaker(match, last_end=last_end):
            found.append((match["family"].lower(), match.span()))
            last_end = match.end()
    if found:
        asked_about = {match["family"].lower() for match in any_name.finditer(prompt)}
        yield from (span for family, span in found if family not in asked_about)
    lowered = prompt.lower()
    for name, spans in _unknown_names(text).items():
        if name not in lowered:
            yield from spans


def _unknown_names(text: str) -> dict[str, list[_Span]]:
    spans: dict[str, list[_Span]] = {}
    for match in _UNKNOWN_NAME.finditer(text):
        spans.setdefault(match["name"].lower(), []).append(match.span("name"))
    return spans


def _is_person(match: re.Match[str]) -> bool:
    return match[0] in ("Claude", "Gemma", "Ernie", "Dolly") and bool(_SURNAME.match(match.string, match.end()))


def _names_the_speaker(match: re.Match[str], *, last_end: int | None) -> bool:
    """Decide from the words around a name. `last_end` is where the previous self-reference ended."""
    text = match.string
    start, end = match.span()
    lead_in = text[max(0, start - _BEFORE) : start]
    after = text[end : end + _AFTER]
    sentence = _SENTENCE_END.split(lead_in)[-1]
    if _INTRODUCED.search(sentence) or _MADE_ME.match(after) or _HOUSE_RULES.match(match[0] + after):
        return True
    if (_AS.search(sentence) and _I_NEXT.match(after)) or (_ARTICLE.search(sentence) and _AI_NEXT.match(after)):
        return True
    if _SIGNED.search(lead_in) and after[:1] in ("", "\n", "*"):
        return True
    if _ASIAN_SELF.search(sentence) and (_ASIAN_CREDIT.match(after) or _ASIAN_AI.search(sentence)):
        return True
    if last_end is not None and start - last_end <= len(sentence):
        return text[last_end:start] in (" ", " and ") or bool(_CREDIT.search(sentence))
    return bool(_CREDIT.search(sentence) and _SPEAKS_OF_ITSELF.search(sentence))
