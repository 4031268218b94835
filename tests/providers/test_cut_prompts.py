import pytest

from providers.calls import Fault, Outcome, Target
from providers.client import complete
from providers.conversations import Conversation
from providers.cut_prompts import find_cut
from scenes.providers.fake import Behaviour

SENTENCE = "The quarterly report shows steady growth in every northern region. "  # Ten words.
# Each with its tokens in a large multilingual vocabulary, XLM-RoBERTa's.
HINDI = "उत्तरी क्षेत्र में बिक्री लगातार बढ़ रही है। "  # 10
TAMIL = "வடக்கு பகுதியில் விற்பனை தொடர்ந்து அதிகரித்து வருகிறது. "  # 8
THAI = "ยอดขายในภาคเหนือเพิ่มขึ้นอย่างต่อเนื่อง "  # 7


@pytest.mark.parametrize(
    ("preset", "text", "counted", "is_cut"),
    [
        ("ollama", SENTENCE * 1000, 4096, True),
        ("custom", SENTENCE * 1000, 2050, True),
        ("ollama", SENTENCE * 400, 4096, True),
        ("ollama", SENTENCE * 1000, 30, True),
        ("ollama", "北部地区的销售额稳步增长" * 1000, 4096, True),
        ("openrouter", SENTENCE * 1000, 8000, True),
        ("ollama", SENTENCE * 1000, 11_020, False),
        ("ollama", SENTENCE * 250, 4096, False),
        ("ollama", "北部地区的销售额稳步增长" * 1000, 6011, False),
        ("ollama", "Sum it up." + " " * 50_000 + "-" * 50_000, 1203, False),
        ("ollama", HINDI * (1000 // 10), 1000, False),
        ("custom", TAMIL * (1536 // 8), 1536, False),
        ("custom", THAI * (4096 // 7), 4096, False),
        ("ollama", TAMIL * 1000, 4096, True),
        ("ollama", THAI * 250, 4096, True),
        ("openai", SENTENCE * 400, 4096, False),
        ("vllm", SENTENCE * 370, 4096, False),
        ("custom", SENTENCE * 1000, 10, False),
        ("ollama", SENTENCE * 1000, 0, False),
        ("ollama", SENTENCE * 1000, None, False),
    ],
    ids=lambda value: str(value)[:12],
)
def test_a_count_too_low_for_the_text_shows_a_cut(preset, text, counted, is_cut):
    target = Target("http://127.0.0.1/v1", "", "m", preset=preset)
    assert bool(find_cut(target, Conversation.from_question(text), counted)) is is_cut


def test_a_reply_to_a_cut_prompt_fails_with_both_counts_and_the_remedy(provider):
    provider.models["fake"] = Behaviour(context=4096)
    result = complete(provider.target(preset="ollama"), Conversation.from_question(SENTENCE * 1000))
    assert (result.outcome, result.fault, result.input_tokens) == (Outcome.FAILED, Fault.PROMPT_CUT, 4096)
    assert "OLLAMA_CONTEXT_LENGTH. It read 4,096 tokens of about 12,000." in result.error


@pytest.mark.parametrize(
    "usage",
    [
        {"prompt_tokens": 500, "cache_read_input_tokens": 11_000},
        {"prompt_tokens": 500, "prompt_tokens_details": {"cached_tokens": 11_000}},
        {"prompt_tokens": 6_100, "prompt_tokens_details": {"cached_tokens": 5_000}},
        {"prompt_tokens": 500, "prompt_tokens_details": {"cache_write_tokens": 11_000}},
        {"prompt_tokens": 500, "cached_tokens": 11_000},
    ],
)
def test_cached_tokens_that_are_counted_apart_are_no_cut(provider, usage):
    provider.models["fake"] = Behaviour(usage=usage)
    assert complete(provider.target(), Conversation.from_question(SENTENCE * 1000)).outcome is Outcome.COMPLETE


def test_ollamas_cached_tokens_are_among_its_count_and_hide_no_cut(provider):
    usage = {"prompt_tokens": 4096, "prompt_tokens_details": {"cached_tokens": 4000}}
    provider.models["fake"] = Behaviour(usage=usage)
    result = complete(provider.target(preset="ollama"), Conversation.from_question(SENTENCE * 500))
    assert result.fault is Fault.PROMPT_CUT


def test_a_server_that_miscounts_can_be_asked_for_no_counts(provider):
    provider.models["fake"] = Behaviour(context=4096)
    target = provider.target(extra_body={"stream_options": None})
    assert complete(target, Conversation.from_question(SENTENCE * 1000)).outcome is Outcome.COMPLETE
