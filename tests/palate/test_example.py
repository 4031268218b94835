from collections import Counter
from statistics import mean

from palate.example.texts import load_example
from studies.markdown.rendering import render_markdown
from studies.style import measure_style
from voting.blinding.masking import mask_identity

EXAMPLE = load_example()
REPLIES = {name: [text for texts in answers.values() for text in texts] for name, answers in EXAMPLE.answers.items()}


def test_four_models_answer_every_turn_of_six_prompts_in_each_of_four_topics():
    assert list(Counter(prompt.topic for prompt in EXAMPLE.prompts).values()) == [6, 6, 6, 6]
    assert len(EXAMPLE.models) == 4
    turns = {prompt.id: len(prompt.turns) for prompt in EXAMPLE.prompts}
    assert Counter(turns.values()) == {1: 22, 2: 2}
    for model in EXAMPLE.models:
        assert {key: len(replies) for key, replies in EXAMPLE.answers[model.name].items()} == turns


def test_the_models_write_in_measurably_different_ways():
    styles = {name: [measure_style(text) for text in texts] for name, texts in REPLIES.items()}
    length = {name: mean(style.length for style in found) for name, found in styles.items()}
    assert 2 * length["Ambrel"] < length["Sorrune"] < length["Torvane"]
    assert all(style.headings or style.lists or style.bold for style in styles["Ilvex"])
    assert not any(style.headings or style.lists or style.bold for style in styles["Sorrune"])


def test_every_reply_is_short_renders_cleanly_and_names_no_model():
    for text in (text for texts in REPLIES.values() for text in texts):
        assert 0 < len(text.split()) <= 140
        assert "maths-source" not in render_markdown(text)
        assert mask_identity(text, names=list(REPLIES), prompt="") == text
