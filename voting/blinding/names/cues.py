"""What the surroundings say of a spelling that is also an ordinary word. Most names need none of this."""

import re
from collections.abc import Iterator

from voting.blinding.names.catalogue import Kind, any_of
from voting.blinding.names.folding import Folded
from voting.blinding.names.mentions import Mention

_BEFORE = 48  # Characters read on each side of a name, which keeps the time linear.
AFTER = 26
_LONG_BEFORE = 160  # From "I am" to the maker's name.

_I_AM = any_of(
    "I am, I'm, my name is, my name's, call me, known as, this is, je suis, m'appelle, ich bin, ich heiße, "
    "mein Name ist, soy, me llamo, mi nombre es, sou, sou o, sou a, meu nome é, sono, mi chiamo, ik ben, jag är, "
    "jag heter, jeg er, olen, jestem, jsem, sunt, ben, saya, tôi là, я, зовут, звати, είμαι, أنا, اسمي, אני, שמי, "
    "मैं, मेरा नाम, আমি, আমার নাম, 我是, 我叫, 叫我, 名字是, 私は, 名前は, 저는, 나는, 이름은, "
    "ฉันคือ, ผมคือ, ชื่อ"
)
_INTRODUCTION = re.compile(rf"(?<![a-zа-я]){_I_AM}[ \"“«「—-]{{0,3}}\Z")
_MYSELF = any_of("I, me, my, ich, mich, je, j'ai, fui, sono stato, ik, jag, jeg, меня, мене")
_FIRST_PERSON = re.compile(rf"(?<![a-zа-я])(?:{_MYSELF}|{_I_AM})(?![a-zа-я])|我|私|저는|저를")
_AS_MYSELF = re.compile(r"\bas  ?, i\b")  # Around the name, which is left out.
_MACHINE_WORDS = any_of("AI, A.I., IA, KI, LLM, LLMs, ИИ, ШІ, bot")
# Stems, so that they match in compounds and in any case or gender.
_MODEL_STEMS = any_of(
    "model, modèl, malli, mô hình, assistant, assistent, asistent, asystent, asisten, chatbot, artificial, "
    "trained, developed, created by, made by, built by, powered by, entwickelt, trainiert, développé, entraîné, "
    "créé par, desarrollad, entrenad, creado por, treinad, desenvolvid, criado p, sviluppat, addestrat, ontwikkeld, "
    "getraind, utvecklad, stworzon, tarafından, dilatih, dikembangkan, "
    "модел, ассистент, помощник, нейросет, разработ, розроб, обуч, создал, создан, створ, компани, компані, "
    "μοντέλο, نموذج, مساعد, تطوير, طور, شركة, ذكاء, مدل, هوش, ماڈل, מודל, בינה, פותח, חברת, मॉडल, द्वारा, एआई, মডেল, "
    "দ্বারা, மாதிரி, మోడల్, 模型, 助手, 智能, 开发, 開發, 研发, 训练, 訓練, モデル, アシスタント, 開発, 모델, 개발, 훈련, "
    "인공지능, 어시스턴트, 만든, โมเดล, พัฒนา, ผู้ช่วย, "
    "сделал, δημιούργ, δημιουργ, تدريب, ساخته, बनाया, बनाई, विकसित, তৈরি, உருவாக்க, 만들, สร้าง, ฝึก"
)
_TALK_OF_MODELS = re.compile(rf"(?<![a-zа-я]){_MACHINE_WORDS}(?![a-zа-я])|{_MODEL_STEMS}")
_MODEL_NEXT = re.compile(rf"(?:, an?)?(?: large)?(?: language)? (?:{_MACHINE_WORDS}|model|assistant)\b")
_REST_OF_AN_ADDRESS = re.compile(r"\.(?:com|ai)\b|(?:-\w+)?/\w")
_SENTENCE_END = re.compile(r"[.!?] |[。\n]")
_ARTICLE = re.compile(r"\b(?:an?|the|one|la|una|uma|le|mi|tu|su|sua|minha|se|te|me) \Z")
_INDEFINITE_ARTICLE = re.compile(r"\ban? \Z")
_NOUN_ENDS = re.compile(r"[,.!?;)]|\Z| (?:is|was|and|or|who|born)\b")
_MADE_BY = re.compile(r"\b(?:built|created|developed|made|trained) by \Z")
_SELF_NAMED = re.compile(
    r"(?:I am|I'm|My name is|my name is) (?P<name>[A-Z][A-Za-z0-9]{1,19})(?:-[\w.-]{1,8})?"
    r", an? (?:AI|(?:large )?language model)\b"
    r"(?! (?:architect|consultant|engineer|enthusiast|expert|product|researcher|scientist|specialist|student))"
)


def is_something_else(text: Folded, mention: Mention) -> bool:
    """As in "Google Sheets", "Jean-Claude" or "a llama"."""
    family = mention.family
    before = _before(text, mention)
    after = _after(text, mention)
    if family.after and family.after.match(after):
        return not (family.is_maker and _MADE_BY.search(before))
    has_version = mention.has_title and not family.is_maker
    if has_version or is_presented_as_a_model(text, mention):
        return False
    if family.before and family.before.search(before):
        return True
    written = text.cased[mention.start : mention.word_end]
    if written.islower() and mention.kind is Kind.WORD and _ARTICLE.search(before):
        return True
    is_star_sign = family.name == "Gemini" and _INDEFINITE_ARTICLE.search(before) and _NOUN_ENDS.match(after)
    is_herd = written.lower() == "llamas"
    return bool(is_star_sign or is_herd) and not is_among_talk_of_models(text, mention)


def is_presented_as_a_model(text: Folded, mention: Mention) -> bool:
    """As in "i am llama" or "the llama model"."""
    return bool(_INTRODUCTION.search(_before(text, mention)) or _MODEL_NEXT.match(_after(text, mention)))


def is_said_of_itself(text: Folded, mention: Mention) -> bool:
    """As in "I am Claude", "As Claude, I" or "I was trained by Google"."""
    if _INTRODUCTION.search(_before(text, mention)):
        return True
    sentence = _sentence_around(text, mention, reach=_LONG_BEFORE)
    if _AS_MYSELF.search(sentence):
        return True
    return bool(_FIRST_PERSON.search(sentence) and _TALK_OF_MODELS.search(sentence))


def is_set_off_as_a_name(text: Folded, mention: Mention) -> bool:
    """As in "llama3", "`llama`", "llama.com", "meta-llama/...", or an answer of that one word."""
    after = _after(text, mention)
    if mention.has_title or _REST_OF_AN_ADDRESS.match(after):
        return True
    is_whole_answer = mention.start == 0 and not after.strip(" .!\n")
    return is_whole_answer or text.is_set_off(mention.start) or _before(text, mention).endswith("/")


def may_mean_something_else(text: Folded, mention: Mention) -> bool:
    """As in "Gemini and Libra get on"."""
    nearby = mention.family.nearby
    return bool(nearby and nearby.search(_sentence_around(text, mention)))


def is_among_talk_of_models(text: Folded, mention: Mention) -> bool:
    return bool(_TALK_OF_MODELS.search(_sentence_around(text, mention)))


def self_given_names(text: Folded) -> Iterator[tuple[str, int]]:
    """Each name, with its start, that is given as in "I am Frobnitz, an AI assistant"."""
    if ", an AI" in text.cased or "language model" in text.cased:
        for match in _SELF_NAMED.finditer(text.cased):
            yield match["name"], match.start("name")


def _sentence_around(text: Folded, mention: Mention, reach: int = _BEFORE) -> str:
    before = _SENTENCE_END.split(_before(text, mention, reach))[-1]
    after = _SENTENCE_END.split(_after(text, mention))[0]
    return f"{before} {after}"


def _before(text: Folded, mention: Mention, reach: int = _BEFORE) -> str:
    return text.lower[max(0, mention.start - reach) : mention.start]


def _after(text: Folded, mention: Mention) -> str:
    return text.lower[mention.word_end : mention.word_end + AFTER]
