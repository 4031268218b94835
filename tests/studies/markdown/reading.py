import re
from html import unescape
from pathlib import Path

from studies.markdown.rendering import render_markdown

ANSWERS = Path(__file__).parent / "answers"


def answer(name):
    return (ANSWERS / f"{name}.md").read_text(encoding="utf-8")


def text_of(html):
    return unescape(re.sub(r"<[^>]*>", "", html))


def shown(text):
    """A rendering without its paragraph tags and line ends, with each formula's symbols between ⟦ and ⟧."""
    html = re.sub(r'<span class="maths-[id].*?</math></span>', _formula, render_markdown(text))
    html = re.sub(r"</?p>|(?<=>)\n|\n(?=<ul)", "", html)
    return unescape(html)


def cells(text):
    """The cells of a table's body."""
    return re.findall(r"<td[^>]*>(.*?)</td>", shown(text))


def _formula(match):
    return f"⟦{re.sub(r'<[^>]*>', '', match[0])}⟧"
