"""Texts that are rendered a piece at a time while they grow."""

import html
import re

import pytest

from studies.markdown import drafts, rendering
from studies.markdown.drafts import PIECE_CHARS, render_draft
from studies.markdown.rendering import render_markdown
from studies.markdown.verbatim import render_as_typed

SHAPES = {
    "paragraphs": ("", "Word{} and **bold** words.\n\n"),
    "one paragraph": ("", "word{} "),
    "no spaces": ("", "字{}"),
    "code": ("```text\n", "# line{} *not bold* <b>\n\n"),
    "many code blocks": ("", "Then:\n\n```text\none{}\n\ntwo\n```\n\n"),
    "list": ("", "- item{}\n"),
    "table": ("| A | B |\n|---|---|\n", "| cell{} | x |\n"),
    "right to left": ("", "שלום עולם{}\n\n"),
}


def written(shape, length=3 * PIECE_CHARS):
    beginning, repeated = SHAPES[shape]
    return beginning + "".join(repeated.format(number) for number in range(length // len(repeated)))


def text_of(markup):
    return html.unescape(re.sub("<[^>]*>", "", markup))


@pytest.mark.parametrize("shape", SHAPES)
def test_no_character_is_lost_or_repeated_at_a_seam(shape):
    text = written(shape)
    draft = render_draft(text)
    assert text_of(draft.plain) == text
    assert re.findall(r"\d", text_of(draft.formatted)) == re.findall(r"\d", text)


@pytest.mark.parametrize("shape", ["paragraphs", "code", "many code blocks", "right to left"])
def test_paragraphs_and_code_look_as_they_will_in_the_end(shape):
    text = written(shape)
    assert render_draft(text).formatted == render_markdown(text)


def test_a_long_table_stays_a_table():
    assert "|" not in render_draft(written("table")).formatted


def test_a_short_text_is_rendered_whole():
    text = written("many code blocks", PIECE_CHARS // 2)
    assert render_draft(text) == (render_markdown(text), render_as_typed(text), "ltr")


@pytest.mark.parametrize("shape", SHAPES)
def test_only_the_end_of_a_long_text_is_rendered_again_when_it_grows(shape, monkeypatch):
    text = written(shape, 8 * PIECE_CHARS)
    render_draft(text[:-500])
    lengths = []

    def render(piece):
        lengths.append(len(piece))
        return rendering.render_uncached(piece)

    monkeypatch.setattr(drafts, "render_uncached", render)
    monkeypatch.setattr(drafts, "render_markdown", render)
    render_draft(text)
    assert 0 < sum(lengths) <= 2 * PIECE_CHARS
