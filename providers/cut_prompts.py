"""Notice that a server has cut a prompt to fit the model's context, as Ollama does without a word.

The only sign is a count of tokens too low for what was sent. Palate does not have the model's tokeniser, so it
compares with figures that hold for any. Pictures and tools are left out: they can only raise the server's count.
"""

import re

from providers.calls import CallError, Fault, Target
from providers.conversations import Conversation
from providers.presets import is_ollama, preset_named

# No context is so small that a prompt of fewer words overflows it.
FEWEST_WORDS = 400
# A word takes at least one token, but for a few set phrases in some vocabularies.
FEWEST_TOKENS_A_WORD = 0.9
SMALLEST_USUAL_CONTEXT = 2048
# For plain English the estimate can be a little over the true count, which may be round by chance.
ESTIMATE_MARGIN = 1.1
# A lower count is a placeholder, or leaves out what was cached. Only Ollama gets there, by dropping earlier messages.
SMALLEST_CONTEXT = 256
# Ollama cuts to the whole context or, in later versions, to half of it and two or three tokens more.
_TOKENS_OVER = (0, 2, 3)
# Chinese characters and Korean.
_DENSE_SCRIPTS = r"\u3400-\u9fff\uac00-\ud7af"
# Indic scripts, Thai, Lao, Tibetan, Burmese, Khmer, kana and combining marks. `\w` does not match vowel signs.
_SYLLABIC = r"\u0900-\u109f\u1780-\u17ff\u3040-\u30ff\u0300-\u036f\u200c\u200d"
_LETTER = rf"(?:[^\W\d_{_DENSE_SCRIPTS}]|[{_SYLLABIC}])"
# Pieces that are a little longer than a usual token, so that their number seldom errs on the high side.
_PIECE = re.compile(rf"[{_DENSE_SCRIPTS}]{{1,2}}|{_LETTER}{{1,8}}|\d{{1,3}}|[^\w\s]{{1,8}}")
_WORD = re.compile(r"\w\S*")


def find_cut(target: Target, conversation: Conversation, counted: int | None, cached: int = 0) -> CallError | None:
    """`counted` is how many tokens the server says that it read. Some gateways leave the `cached` ones out of it."""
    if not counted:
        return None
    is_known_to_cut = is_ollama(target.preset, target.base_url)
    if counted < SMALLEST_CONTEXT and not is_known_to_cut:
        return None
    messages = conversation.with_system_prompt(target.system_prompt).messages
    sent = "\n".join(message.text for message in messages)
    # Hosted providers do not cut to a round size, so there such a count is chance.
    may_be_ollama = not preset_named(target.preset).needs_key
    at_most = counted if is_known_to_cut else counted + cached
    if _has_more_words(sent, at_most) or (may_be_ollama and _overflows_round_size(sent, counted, is_known_to_cut)):
        estimate = _estimate_tokens(sent)
        whole = f" of about {estimate:,}" if estimate > counted else ""
        return CallError(Fault.PROMPT_CUT, f"It read {counted:,} tokens{whole}.")
    return None


def _has_more_words(sent: str, counted: int) -> bool:
    words = len(_WORD.findall(sent))
    return words >= FEWEST_WORDS and counted < words * FEWEST_TOKENS_A_WORD


def _overflows_round_size(sent: str, counted: int, is_known_to_cut: bool) -> bool:
    """For a slight cut, and for text with few spaces. The rounder the count, the less other evidence is needed."""
    for tokens_over in _TOKENS_OVER:
        size = counted - tokens_over
        if size >= SMALLEST_USUAL_CONTEXT and size.bit_count() == 1:
            if is_known_to_cut:
                return max(_estimate_tokens(sent), _tokens_in_small_vocabulary(sent)) > counted
            return _estimate_tokens(sent) > ESTIMATE_MARGIN * counted
        if size > 0 and (size % 512 == 0 or size % 500 == 0):
            return _estimate_tokens(sent) > 1.5 * counted
    return False


def _tokens_in_small_vocabulary(text: str) -> int:
    """Most local models take a token for every one or two syllabic characters; the best take far fewer."""
    return len(re.findall(f"[{_SYLLABIC}]", text)) // 2


def _estimate_tokens(text: str) -> int:
    return len(_PIECE.findall(text))
