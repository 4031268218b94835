"""Recognising what a chat client asks by itself: a title, tags, suggestions, search queries, a summary, a test.

Clients reword these prompts, and admins write their own, so the rules go by the kind. A chore is about the chat itself
and its reply is for a program, whereas a person asks about their own subject.
"""

import re
from collections.abc import Mapping
from typing import Any

from gateway.kept.reading import ChatRequest

CHORE_HEADER = "x-palate-task"  # Open WebUI can be told to name its own tasks in it.
FEWEST_TOKENS = 33  # Nobody asks for less who means to read the answer.
EDGE = 600  # A chore's instructions stand within so many characters of its start or its end.
LONGEST_SMALL_TALK = 80


def _any_of(*patterns: str) -> re.Pattern[str]:
    return re.compile("|".join(patterns), re.IGNORECASE | re.MULTILINE)


_THE_CHAT = _any_of(
    r"\b(this|the|our|a|following|above|current|previous) (conversation|chat|discussion|dialog(ue)?)\b"
    # But not "our chat product", or "the conversation with my landlord".
    r"(?=$|[.,:;?!]| (above|below|so far|that|which|in|into|as|and|an?|using|based|briefly|to|by|without|for)\b)",
    r"\b(chat|conversation|message) (history|title|name)\b",
    r"\buser['’]s (first |last |latest )?(message|query|question|prompt)",
    r"\b(diese[ns]?|den|die|das) (Chat|Unterhaltung|Konversation)",
    r"\b(cette|la|esta|questa) (conversation|conversación|conversa|conversazione)\b",
    "对话|会话|對話|会話",
)
_TITLE = _any_of(r"\b(title|titel|titre|título|titolo)\b", "标题|標題|タイトル")
_BY_PRODUCT = _any_of(
    _TITLE.pattern,
    r"\btags\b",
    r"\b(a|short|concise) (name|label)\b|\b(name|label) (this|the) (conversation|chat)",
    r"\bfollow[- ]?ups?\b|\b(next|related|suggested) (questions|messages|prompts)\b",
    r"\bsearch (quer|term|keyword)|\bstandalone question",
)
_FOR_A_PROGRAM = _any_of(
    r"\b(\d+|three|four|five|six|ten)[- ](words?|characters)\b",
    r"\b(only|just) (return|output|reply|respond|provide|give)\b|\b(return|output|reply|respond)( with)? only\b",
    r"\bnothing else\b|\bpunctuation\b|\bno quot|\bJSON\b",
)
_TRANSCRIPT = _any_of(r"^(user|human|assistant|ai): ")
_SUMMARY = _any_of(r"\bsummar(y|i[sz]e)")
_TO_GO_ON_FROM = _any_of(
    r"\bcompact(ed|ion|ing)\b|\b(future|active|chat) context\b|\bcontext (window|limit)\b",
    r"\b(current|previous|existing|running) summary\b|\b(to|for) continu(e|ing)\b",
)
# Each is enough alone.
_TEMPLATES = _any_of(
    r"^</chat_history>\s*$",
    r"\A#+ Current Chat:",  # LibreChat's memory.
    r"\AAvailable Tools: ?\[",  # Open WebUI's choice of a tool.
    r"\AYou are [^.\n]{0,40}\b(auto-?complet|hole filler|memory reviewer|title generator)",
    r"<[|｜]?fim[_▁]|\{\{FILL_HERE\}\}",
    r"\AYour task is to [^.\n]{0,80}\bemoji\b",
    r"\AYou have been provided with a set of responses from\b",
    r"\AThe following text is cut-off:",
)
_SMALL_TALK = re.compile(
    r"(?:(?:hi|hello|hey|hallo|hola|bonjour|你好|there|world|ping|pong|test|testing|connection|this is a"
    r"|ok|okay|yes|no|thanks|thank you|great|perfect|please|continue|go on|are you|who are you"
    r"|just|say|reply|respond|with|only|the word|and nothing else|\d)(?: |$))*"
)


def is_chore(request: ChatRequest, body: Mapping[str, Any], headers: Mapping[str, str]) -> bool:
    if headers.get(CHORE_HEADER, "").strip() or _wants_few_tokens(body):
        return True
    if is_small_talk(request.text) and not request.pictures:
        return True
    # A person watches the answer arrive, where a program waits for all of it.
    is_awaited = body.get("stream") is not True
    if _is_chore_prompt(_edges(request.text), is_awaited=is_awaited):
        return True
    return _is_chore_system(request.system[:EDGE], is_awaited=is_awaited)


def is_small_talk(text: str) -> bool:
    """A greeting, thanks or a test of the connection. There is nothing in it to compare two models on."""
    if len(text) > LONGEST_SMALL_TALK:
        return False
    words = re.sub(r"""[\s.,!?'"“”。！]+""", " ", text.casefold()).strip()
    return bool(_SMALL_TALK.fullmatch(words))


def _wants_few_tokens(body: Mapping[str, Any]) -> bool:
    limits = [body.get("max_tokens"), body.get("max_completion_tokens")]
    return any(isinstance(limit, int) and 0 < limit < FEWEST_TOKENS for limit in limits)


def _edges(text: str) -> str:
    return text if len(text) <= 2 * EDGE else f"{text[:EDGE]}\n{text[-EDGE:]}"


def _is_chore_system(opening: str, *, is_awaited: bool) -> bool:
    """Stricter, as a persona may mention anything, and a mistake here would drop every one of its requests."""
    if _TEMPLATES.search(opening):
        return True
    wanted = _BY_PRODUCT if is_awaited else _TITLE
    sentences = re.split(r"[.\n。]", opening)[:3]
    is_ordered = any(_THE_CHAT.search(sentence) and wanted.search(sentence) for sentence in sentences)
    return is_ordered and bool(_FOR_A_PROGRAM.search(opening))


def _is_chore_prompt(text: str, *, is_awaited: bool) -> bool:
    if _TEMPLATES.search(text):
        return True
    # Further down stands whatever the person pasted, which may speak of chats and titles too.
    order = " ".join(re.split(r"\n\s*\n", text.strip(), maxsplit=1)[0].split())
    if not _THE_CHAT.search(order):
        return False
    if _SUMMARY.search(order) and _TO_GO_ON_FROM.search(text):
        return True
    is_for_a_program = is_awaited or _FOR_A_PROGRAM.search(text) or _TRANSCRIPT.search(text)
    return bool(_BY_PRODUCT.search(order) and is_for_a_program)
