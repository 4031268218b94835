import json
import time

import pytest
from markdown_it import MarkdownIt

from scenes.needs import public_data
from scenes.real_answers import read_every_text
from scenes.rendering.checking import first_loss
from scenes.rendering.texts import hostile_answers, made_up_answers
from studies.markdown import rendering
from studies.markdown.rendering import render_markdown
from studies.markdown.verbatim import render_as_typed
from tests.studies.markdown.reading import ANSWERS, answer, text_of

MADE_UP = list(made_up_answers(600, seed=0))
SAMPLES = [answer(path.stem) for path in sorted(ANSWERS.glob("*.md"))]
# What the renderer of release 0.1.0 made of the samples.
LOSSY = json.loads((ANSWERS / "lossy-renderings.json").read_bytes())


def losses(texts, render=render_markdown):
    found = {text: first_loss(text, render(text)) for text in texts}
    return {text: loss for text, loss in found.items() if loss is not None}


def test_any_mix_of_markup_and_its_lookalikes_is_shown_whole():
    assert losses(MADE_UP) == {}


def test_an_answer_is_whole_at_every_moment_of_streaming():
    assert losses(text[:end] for text in SAMPLES for end in range(len(text) + 1)) == {}


def test_every_real_answer_is_shown_whole():
    texts = read_every_text(public_data(""))
    assert len(texts) > 6_000
    assert losses(texts) == {}


def test_the_plain_view_is_exact():
    for text in [*MADE_UP, *SAMPLES, "\n  a\t<b> &amp; \n\n"]:
        assert text_of(render_as_typed(text)) == text


@pytest.mark.parametrize("name", LOSSY)
def test_the_check_finds_what_an_earlier_renderer_lost(name):
    assert first_loss(answer(name), LOSSY[name]) is not None


def test_the_check_finds_what_standard_markdown_loses():
    assert len(losses(MADE_UP[:100], MarkdownIt("js-default").render)) > 20


@pytest.mark.parametrize(
    ("text", "html"),
    [
        ("a - b", "<p>a b</p>"),
        ("a b", "<p>b a</p>"),
        ("**a**", "<p>a</p>"),
        ("1. a\n5. b", "<ol><li>a</li><li>b</li></ol>"),
        ("$x + 1$", "<math><mi>x</mi><mn>1</mn></math>"),
        ("[a](https://a.example)", '<a href="https://b.example">a</a>'),
    ],
)
def test_the_check_finds_a_sign_that_is_dropped_moved_or_changed(text, html):
    assert first_loss(text, html) is not None


@pytest.mark.parametrize("name", hostile_answers(0))
def test_hostile_text_takes_little_more_than_the_time_allowed(name, monkeypatch):
    monkeypatch.setattr(rendering, "MAX_CPU_SECONDS", 0.03)
    text = hostile_answers(50_000)[name]
    started = time.thread_time()
    html = render_markdown(text)
    assert time.thread_time() - started < 1
    assert len(html) < 40 * len(text)
