"""The names by which models and their makers are known, and patterns for a study's own contestants."""

import re
from collections import defaultdict
from typing import NamedTuple

MODELS = (
    "ChatGPT", "ChatGLM", "GPT", "Claude", "Gemini", "Gemma", "Bard", "PaLM", "LaMDA", "Llama", "Mistral", "Mixtral",
    "Le Chat", "Copilot", "Bing", "Phi", "Grok", "DeepSeek", "Qwen", "Tongyi Qianwen", "Kimi", "GLM", "Ernie", "Doubao",
    "Hunyuan", "Yi", "MiniMax", "Command", "Coral", "Aya", "Nova", "Titan", "Granite", "Nemotron", "Jamba", "DBRX",
    "Falcon", "Vicuna", "Alpaca", "Koala", "Dolly", "Guanaco", "Zephyr", "Hermes", "OLMo", "SmolLM", "WizardLM", "MPT",
    "Open Assistant", "Sonar", "MOSS", "通义千问", "千问", "文心一言", "豆包", "混元", "智谱清言", "讯飞星火", "百川",
)  # fmt: skip
MAKERS = (
    "OpenAI", "Open AI", "Anthropic", "Google", "DeepMind", "Meta", "Facebook", "Microsoft", "xAI", "Alibaba", "Baidu",
    "Tencent", "ByteDance", "Moonshot", "Zhipu", "Z.ai", "01.AI", "Cohere", "Amazon", "IBM", "NVIDIA", "AI21", "Ai2",
    "Databricks", "MosaicML", "Hugging Face", "Perplexity", "LMSYS", "Large Model Systems Organization", "LAION",
    "Technology Innovation Institute", "Nous Research", "阿里云", "阿里巴巴", "通义实验室", "百度", "腾讯", "字节跳动",
    "深度求索", "月之暗面", "智谱", "科大讯飞", "清华大学", "复旦大学", "谷歌", "微软",
)  # fmt: skip
# Known names that mean nothing but the model, unlike Gemini, Llama or Mistral. Claude is checked for a surname.
_ONLY_MODELS = {"chatgpt", "chatglm", "claude", "deepseek", "qwen", "mixtral", "grok", "smollm", "nemotron", "olmo"}
_KNOWN = {name.lower() for name in MODELS + MAKERS}

# Admins label contestants with such words, and answers use them all the time.
_LABELS = re.compile(
    r"ai|alpha|answer|assistant|balanced|base|baseline|best|beta|big|blue|bot|brief|candidate|casual|challenger|chat"
    r"|cheap|cloud|code|concise|control|creative|current|custom|default|detailed|direct|draft|expert|fast|final|first"
    r"|flash|formal|four|free|friendly|gamma|good|green|human|instruct|internal|large|latest|left|legacy|lite|llm|local"
    r"|long|main|max|medium|mini|model|new|old|one|open|option|original|our|plain|plus|polite|premium|preview|pro"
    r"|prod|production|prompt|quick|red|reference|right|second|short|simple|slow|small|smart|staging|standard|strong"
    r"|support|system|terse|test|text|the|thinking|three|tiny|tuned|turbo|two|variant|verbose|version|warm|weak|with"
)
_PART = re.compile(r"[^\W\d_]+|\d+")
_RELEASE = re.compile(r"(?:[-@](?:\d{4}-\d\d-\d\d|\d{8}|latest)|:[\w.-]+|\.gguf| \([^()]*\))$")

# Chinese and Japanese put no space around a name, so only alphabetic scripts' letters and digits extend a word.
WORD_START = r"(?<![0-9A-Za-zÀ-ӿ])"
WORD_END = r"(?![0-9A-Za-zÀ-ӿ])"
_VERSION = (
    r"(?:[- ]?[vrk]?\d{1,3}(?:\.\d{1,2})?[bo]?|[- ](?:opus|sonnet|haiku|instant|pro|flash|ultra|mini|turbo|large|small"
    rf"|instruct|ai|cloud|labs|deepmind|research)){{0,4}}{WORD_END}"
)


class Mention(NamedTuple):
    pattern: re.Pattern[str]
    clue: str  # Lower-case letters or digits that every match holds, and that are far quicker to look for.


def any_name_pattern(names: tuple[str, ...]) -> re.Pattern[str]:
    """Match a known model or maker, or a contestant's family ("Zebulon" of "Zebulon-9000"), with any version."""
    families = set()
    for name in names:
        bare_name = _RELEASE.sub("", name).rpartition("/")[2]
        families.update(_telling_words(bare_name)[:1])
    # Grouped by first letter, so that a word is tried against a few names and not all.
    endings = defaultdict(list)
    for word in _longest_first(_KNOWN | families):
        endings[word[0]].append(re.escape(word[1:]))
    words = "|".join(f"{first}(?:{'|'.join(endings[first])})" for first in sorted(endings))
    start = rf"(?:{WORD_START}|(?=[\u4e00-\u9fff]))"
    return re.compile(rf"{start}(?P<family>{words})(?:{_VERSION}|(?<![A-Za-z]))", re.IGNORECASE)


def contestant_patterns(names: tuple[str, ...]) -> list[Mention]:
    """Match the contestants' names that are distinctive enough to give a model away wherever they stand."""
    forms = {name.strip() for name in names}
    forms |= {form.rpartition("/")[2] for form in forms}
    forms |= {_RELEASE.sub("", form) for form in forms}
    mentions = []
    for form in _longest_first(forms):
        if pattern := _contestant_pattern(form):
            longest_part = max(_PART.findall(form), key=len)
            mentions.append(Mention(re.compile(pattern), longest_part.casefold()))
    return mentions


def _contestant_pattern(name: str) -> str | None:
    parts = _PART.findall(name)
    coded = re.fullmatch(r"[A-Za-z]\d+-\w+|\w+-\d{3,}", name)  # Such as o3-mini.
    if not _telling_words(name) and not coded:
        return None
    if len(parts) > 1:
        loosely_joined = r"[\W_]{0,2}".join(map(re.escape, parts))
        spelling = f"(?i:{loosely_joined})"
        if name.endswith(")"):
            spelling += r"\)?"
    elif name.lower() in _KNOWN - _ONLY_MODELS:
        return None
    else:
        # One word might be an ordinary one, so it counts only when written as a name.
        spellings = {word for word in (parts[0], parts[0].capitalize(), parts[0].upper()) if not word.islower()}
        spelling = f"(?:{'|'.join(map(re.escape, sorted(spellings)))})"
    start = WORD_START if name[0].isascii() else ""
    end = WORD_END if name[-1].isascii() else ""
    return start + spelling + end


def _telling_words(name: str) -> list[str]:
    words = filter(str.isalpha, _PART.findall(name.lower()))
    return [word for word in words if len(word) > 2 and not _LABELS.fullmatch(word)]


def _longest_first(words: set[str]) -> list[str]:
    return sorted(words, key=lambda word: (-len(word), word))
