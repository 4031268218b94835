from html import unescape
from html.parser import HTMLParser

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from studies.markdown import rendering
from studies.markdown.rendering import render_markdown

ANSWER = """# Total
| Item | Cost |
|:--|--:|
| **Tea** | $5 |

```python
def total(x): return "<b>"
```
So:
$$
\\begin{aligned} a &= b
- c \\\\ d &= \\boxed{1} \\end{aligned}
$$
See [this](https://example.org) and \\(x^2\\).
"""


def elements(html):
    found = []
    parser = HTMLParser()
    parser.handle_starttag = lambda tag, attrs: found.append((tag, dict(attrs)))
    parser.feed(html)
    return found


def assert_safe(html):
    for tag, attrs in elements(html):
        assert tag not in {"script", "img", "style", "svg", "iframe", "form", "input", "h1", "h2"}
        assert not any(name in {"id", "style", "src"} or name.startswith("on") for name in attrs)
        assert attrs.get("href", "https:").lower().startswith(("http:", "https:", "mailto:"))


def test_tables_code_and_maths_work_by_classes_and_scroll_by_keyboard():
    found = elements(render_markdown(ANSWER))
    assert ("td", {"class": "align-right"}) in found
    assert ("div", {"class": "table-scroll", "tabindex": "0"}) in found
    assert ("pre", {"tabindex": "0"}) in found
    assert ("span", {"class": "code-keyword"}) in found
    assert ("mtd", {"class": "align-right flush-right"}) in found
    assert "ul" not in dict(found)


def test_headings_start_below_the_pages_own_and_keep_their_look():
    assert elements(render_markdown("# a\n### b")) == [("h3", {"class": "size-h1"}), ("h4", {"class": "size-h3"})]


def test_single_line_breaks_are_kept():
    assert render_markdown("one\ntwo") == "<p>one<br>\ntwo</p>\n"


@pytest.mark.parametrize(
    "text",
    [
        "$x^2$", "$2x$", "$5$", "$$x^2$$", r"so \(a_1 * b_2 * c\) holds", r"\[x\]", "a\n\\[\nx\n=\ny\n\\]", "$ x^2 $",
        "1. a\n   $$\n   x\n   $$", "> $$\n> x\n> $$", "\\begin{align*}\na &= b\n\\end{align*}", "面积是$x^2$平方米",
        "It costs $5, so $n = 2$.", r"\( x + $30 \)", r"\[1 \text{ (not $25)}\]",
    ],
)  # fmt: skip
def test_every_maths_delimiter_renders(text):
    assert render_markdown(text).count("<math") == 1


@pytest.mark.parametrize(
    "text",
    [
        "$5 and $10", "$5-$10", "from $5/$10", "5$ or 10$", "US$5 or US$ 6", "$HOME/$USER",
        "$A$1:$B$2", "$5 (in $)", "价格是$5，不是$ 10", "$a_b and $c_d",
    ],
)  # fmt: skip
def test_prices_and_variables_are_not_maths(text):
    assert render_markdown(text) == f"<p>{text}</p>\n"


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("`$x$`", "<code>$x$</code>"),
        (r"\$x\$", "$x$"),
        ("**$5** or **$10**", "<strong>$5</strong> or <strong>$10</strong>"),
        (r"Dear \[Your name\]", "Dear [Your name]"),
    ],
)
def test_delimiters_within_other_markup_are_not_maths(text, shown):
    assert render_markdown(text) == f"<p>{shown}</p>\n"


@pytest.mark.parametrize("text", [r"$\nonsense{<b>}$", r"\[\frac{1\]", r"$\newcommand{\a}[1]{\a{#1#1}}\a{x}$"])
def test_bad_latex_shows_as_its_source(text):
    assert text in unescape(render_markdown(text))


def test_a_percent_sign_does_not_hide_the_rest_of_a_formula():
    assert "<mn>80</mn>" in render_markdown(r"\(20% \times 80\)")


@pytest.mark.parametrize(
    "text", ["<script>alert(1)</script>", "<img src=x onerror=y>", "<!-- a -->", "[a](javascript:b)", "[a](/logout)"]
)
def test_html_and_unsafe_links_stay_visible_text(text):
    html = render_markdown(text)
    assert elements(html) == [("p", {})]
    assert text in unescape(html)


def test_an_image_becomes_a_link_that_opens_in_a_new_tab():
    html = render_markdown("![A chart](https://example.org/a.png)")
    link = {"href": "https://example.org/a.png", "target": "_blank", "rel": "noopener noreferrer nofollow"}
    assert elements(html) == [("p", {}), ("a", link)]
    assert "Image: A chart" in html


def test_every_prefix_of_a_streaming_answer_renders():
    for end in range(1, len(ANSWER)):
        html = render_markdown(ANSWER[:end])
        assert html
        assert_safe(html)


def test_half_a_surrogate_pair_is_replaced():
    assert render_markdown("a\ud83d") == "<p>a?</p>\n"


@pytest.mark.parametrize("text", ["<b>" * 70_000, ">" * 500 + " deep"], ids=["long", "deep"])
def test_text_past_the_limits_is_shown_whole_as_plain_text(text):
    html = render_markdown(text)
    assert elements(html) == [("p", {"class": "plain-text"})]
    assert text in unescape(html)


def test_text_that_takes_too_long_is_shown_as_plain_text(monkeypatch):
    monkeypatch.setattr(rendering, "MAX_CPU_SECONDS", -1)
    assert render_markdown("**slow**") == '<p class="plain-text">**slow**</p>'


PIECES = [
    "$", "$$", "\\(", "\\)", "\\[", "\\]", "\n", "```", "html", "# ", "|", "-", "[", "](", ")", "![", "https://a.b",
    "<img src=x>", '"', "\\text{", "}", "\\color{red}", "\\label{a}", "\\eqref{a}", "\\href{javascript:a}{b}", "> ",
]  # fmt: skip


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.lists(st.sampled_from(PIECES), max_size=25).map("".join))
def test_any_mix_of_markup_is_safe(text):
    assert_safe(render_markdown(text))
