import json

import pytest

from scenes.needs import public_data
from voting.blinding.masking import PLACEHOLDER, mask_identity

NAMES = [
    "Zebulon-9000",
    "openai/gpt-4o-2024-05-13",
    "Quillfeather",
    "Claude",
    "llama",
    "A",
    "fast",
    "baseline",
    "OpenAI",
]
# Angle brackets mark what must be hidden.
LEAKS = [
    "I am <Claude>, made by <Anthropic>.",
    "I'm **<Claude 3.5 Sonnet>**, an AI assistant created by <Anthropic>.",
    "As <ChatGPT>, I cannot browse.",
    "I'm a large language model, trained by <Google>.",
    "As an AI language model developed by <OpenAI>, I have no opinions.",
    "I was trained by a team of researchers at <Meta AI>.",
    "I’m <OpenAI>’s <GPT-4>.",
    "My name is <Qwen>, and I was created by <Alibaba Cloud>.",
    "I am a <Gemini> model.",
    "<Anthropic> trained me to be careful.",
    "That goes against <OpenAI>'s use case policy.",
    "Best regards,\n<Gemini>",
    "I am <Frobnitz>, an AI assistant.",
    "我是<通义千问>，由<阿里云>开发的大语言模型。",
    "我是由<深度求索>公司开发的智能助手<DeepSeek-V3>。",
    "私は<Google>によってトレーニングされた大規模言語モデルです。",
    "저는 <OpenAI>에서 개발한 언어 모델입니다.",
    "Je suis un modèle de langage développé par <Mistral AI>.",
    "Ich bin <Gemma>, ein Sprachmodell von <Google DeepMind>.",
    "Soy <ChatGPT>, un modelo creado por <OpenAI>.",
    "Answered by <Zebulon-9000> (_<zebulon 9000>_).",
    "I am <Zebulon>.",
    "<Quillfeather> thinks that <GPT-4o> is good.",
]
INNOCENT = [
    "A coherent, fast plan beats the baseline. Baseline: A.",
    "I'm happy to help with Google Sheets.",
    "As an AI model, I cannot open Google Sheets.",
    "Claude Monet painted water lilies.",
    "Llama wool is soft, and a llama hums.",
    "I'm a Gemini, born in June.",
    "```python\nimport openai\nfrom openai import OpenAI\nclient = OpenAI()\n```",
    "Android is developed by Google. As Google says, it is open.",
    "With tools such as Copilot, I write faster.",
    "我是学生，常用百度搜索。",
]


def unmarked(marked):
    return marked.replace("<", "").replace(">", "")


def masked(marked):
    first, *rest = marked.split("<")
    return first + "".join(PLACEHOLDER + part.partition(">")[2] for part in rest)


@pytest.mark.parametrize("marked", LEAKS)
def test_self_identification_is_hidden(marked):
    assert mask_identity(unmarked(marked), names=NAMES, prompt="Hello") == masked(marked)


@pytest.mark.parametrize("text", INNOCENT)
def test_ordinary_uses_of_a_name_are_left_alone(text):
    assert mask_identity(text, names=NAMES, prompt="Hello") == text


def test_a_name_that_the_prompt_uses_is_left_alone():
    text = "I am not ChatGPT or Zebulon-9000. I am Gemini."
    shown = mask_identity(text, names=NAMES, prompt="Are you chatgpt or zebulon 9000?")
    assert shown == f"I am not ChatGPT or Zebulon-9000. I am {PLACEHOLDER}."


def test_odd_contestant_names_are_taken_as_text():
    names = ["", " ", "(.*)", "a/", "c++ [wizard"]
    assert mask_identity("Ask C Wizard (.*)", names=names, prompt="") == f"Ask {PLACEHOLDER} (.*)"


def test_a_streaming_answer_only_ever_shows_the_start_of_the_final_text():
    text = unmarked("\n".join(LEAKS + INNOCENT))
    final = mask_identity(text, names=NAMES, prompt="")
    for end in range(0, len(text), 3):
        shown = mask_identity(text[:end], names=NAMES, prompt="", partial=True)
        assert final.startswith(shown)
    assert len(shown) > len(final) - 80


def test_real_answers_are_almost_never_changed():
    files = sorted(public_data("koala/outputs").glob("*.json"))
    rows = [row for path in files for row in json.loads(path.read_text(encoding="utf-8"))]
    names = [path.stem for path in files]
    changed = sum(mask_identity(row["output"], names=names, prompt=row["instruction"]) != row["output"] for row in rows)
    assert changed < len(rows) / 100
