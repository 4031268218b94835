"""Signs that only look like markup stay, and markup that the standard refuses is shown as its writer meant it."""

import pytest

from studies.markdown.rendering import render_markdown
from tests.studies.markdown.reading import answer, cells, shown

TABLE = "| a | b |\n|---|---|\n"


@pytest.mark.parametrize("name", ["multiplication", "backslashes-and-dunder", "price-tiers", "dollar-before-and-after"])
def test_products_paths_and_prices_are_shown_as_typed(name):
    assert render_markdown(answer(name)) == f"<p>{answer(name).strip()}</p>\n"


@pytest.mark.parametrize(
    "text",
    [
        "x**2 + y**2", "(a+b)*(c+d)*(e)", "长*宽*高", "2 *3* 4", "f(*args, **kwargs)", "COUNT(*) or COUNT(*)",
        "src/*.py and lib/*.js", "**/node_modules/**", "/* a */ b /* c */", ".*foo.*", '"*" or "*"', "138****1234",
        "if __name__ == '__main__':", "__FILE__", "https://a.b/_x_/y", "Name: ______", "好的~~谢谢~~",
        r"C:\Program Files\_old", r"C:\*.txt", r"\d+\.\d+", r"\\", r"say \"hi\"", r"¯\_(ツ)_/¯", r"s/\(a\)/\1/",
        "($$) or ($$)", "$$ to $$", "$$-$$$", "$20/month,15$", "${HOME}:$(pwd)", "$(a)+$(b)",
        "Write &lt; for <", "Use the <br> tag", ">= 5", "> 5 years", ">>> 1 + 1", "# of items", "#", "-", "+ 30",
        "[[hidden]](https://[hidden])", "[a](https://a.example/[hidden])", r"C:\[hidden]\x", r"team\[hidden]",
    ],
)  # fmt: skip
def test_what_only_looks_like_markup_stays(text):
    assert shown(text) == text


@pytest.mark.parametrize(
    "text",
    [
        "char *p, int* q", "int **argv, char** env", "void f(const char *s, size_t* n);", "Node *a, const Node* b",
        "char *name = (char*) malloc(5);", "a *b + c* d", "2 **3 + 4** 2", 'find . -name "*test*"',
        "B_n = ∑_{k=0}^{n-1} B_{k}", "∫_a f = F_ b", "* * * * * backup.sh", "* 2 * * MON backup.sh", "* * * * *",
        "*\n**\n***\n****", "*\n* *\n* * *", "/**\n* Adds two.\n* @param a first\n*/",
        "# Load it\n# first\nx = load()", "import os\n# Done", "# Install\npip install tea", "# Run\n\nprint(f(9))",
        r"^\$[0-9]+\*$", r"foo\|bar", r"sed '\[error\]'", r"In a regex, \* matches a star",
    ],
)  # fmt: skip
def test_code_and_sums_without_a_fence_keep_their_signs(text):
    assert shown(text).replace("<br>", "").replace("\n", "") == text.replace("\n", "")


@pytest.mark.parametrize(
    ("text", "html"),
    [
        ("a long *slow, dull* day in *Paris, Texas*", "a long <em>slow, dull</em> day in <em>Paris, Texas</em>"),
        ('"*Emma*" is a *k* fold', '"<em>Emma</em>" is a <em>k</em> fold'),
        ("# Setup\nInstall it (once).", '<h3 class="size-h1">Setup</h3>Install it (once).'),
        ("a\n\n* * *\n\nb\n***\nc", "a<hr>b<hr>c"),
        ("/* a */\n* *b*\n* 1 2", "/* a */<ul><li><em>b</em></li><li>1 2</li></ul>"),
        ("*a* _b_ **c** __d e__ ~~f~~", "<em>a</em> <em>b</em> <strong>c</strong> <strong>d e</strong> <s>f</s>"),
        ("***a*** ***b** c*", "<em><strong>a</strong></em> <em><strong>b</strong> c</em>"),
        ("**a *b***", "<strong>a <em>b</em></strong>"),
        ("**2*3*4 = 24**", "<strong>2*3*4 = 24</strong>"),
        ("**A* search**", "<strong>A* search</strong>"),
        ("**N**ever (**Note:**this)", "<strong>N</strong>ever (<strong>Note:</strong>this)"),
        ("**`a`**/**.env**", "<strong><code>a</code></strong>/<strong>.env</strong>"),
        (r"my\_name is 2 \* 3", "my_name is 2 * 3"),
        (r"1\. No list", "1. No list"),
        ("> 1. a", "<blockquote><ol><li>a</li></ol></blockquote>"),
        ("Title\n===", '<h3 class="size-h1">Title</h3>'),
        ("$$ a + b $$, $[0,1)$ and $5 + 3 = 8$", "⟦a+b⟧, ⟦[0,1)⟧ and ⟦5+3=8⟧"),
    ],
)
def test_ordinary_markup_is_formatted(text, html):
    assert shown(text) == html


def test_bold_works_beside_chinese_japanese_and_korean():
    assert shown(answer("cjk-bold")) == (
        "<ul><li><strong>期限：</strong>请在周五前提交。</li>"
        "<li>これは<strong>「必須」</strong>です。</li>"
        "<li><strong>서버(prod)</strong>를 재시작하세요.</li></ul>"
    )


def test_escaped_brackets_are_no_formula():
    assert shown(answer("escaped-citations")) == "See [1] and [2]."
    assert shown(r"\[1, 2\] a\[i\] \[ \] \[Smith, 2020\]") == "[1, 2] a[i] [ ] [Smith, 2020]"


@pytest.mark.parametrize(
    ("text", "html"),
    [
        ("12\n+ 30\n- 2", "12<br>+ 30<br>- 2"),
        ("x\n=\ny", "x<br>=<br>y"),
        ("curl \\\n-v", "curl \\<br>-v"),
        ("if a:\n    b", 'if a:<br><span class="indent">    </span>b'),
    ],
)
def test_the_signs_at_the_edges_of_lines_stay(text, html):
    assert shown(text) == html


@pytest.mark.parametrize(
    ("text", "row"),
    [
        (answer("table-pipe-in-code"), ["Count", "<code>ls | wc -l</code> counts files"]),
        (answer("table-pipe-in-maths"), ["Posterior", "⟦P(H|E)⟧ after the test"]),
        (answer("table-extra-cell"), ["Desk", "200 | delivery not included"]),
        (answer("table-norm"), ["Length", "⟦‖v‖2⟧"]),
        (answer("table-br"), ["Basic", "Email<br>Chat"]),
        (TABLE + "| |x| | a||b |", ["|x|", "a||b"]),
        (TABLE + r"| `x\|y` | $P(A\|B)$ |", ["<code>x|y</code>", "⟦P(A|B)⟧"]),
        (TABLE + "| $5 | 6$ |", ["$5", "6$"]),
        (TABLE + "| $$ | $$$ |", ["$$", "$$$"]),
        (TABLE + "| alone |", ["alone", ""]),
    ],
)
def test_a_table_keeps_all_of_a_row(text, row):
    assert cells(text) == row


def test_a_cell_about_the_break_tag_shows_it():
    assert render_markdown(TABLE + "| <br> | `a<br>b` |").count("&lt;br&gt;") == 2


def test_a_code_block_may_hold_another():
    html = render_markdown(answer("nested-fence"))
    assert "<code># Tool\n```sh\nmake\n```\n## Licence\n</code>" in html
    assert html.endswith("<p>Tell me if you <strong>want</strong> more.</p>\n")
    assert shown("```md\nRun:\n```\nmake\n```\n```\nDone").endswith("```\n</code></pre>Done")


def test_a_block_that_was_never_closed_does_not_swallow_the_rest():
    assert shown("```\na\n```sh\nb\n```\nDone").endswith("</pre>Done")


def test_what_follows_an_opening_fence_is_shown():
    assert "print(1)" in shown("```print(1)\nprint(2)\n```")


def test_a_sublist_may_be_indented_by_less_than_its_items_text():
    nested = "<ol><li>Pack<ul><li>tent</li><li>stove</li></ul></li><li>Leave</li></ol>"
    assert shown(answer("two-space-sublist")) == nested
    assert shown("1. Pack\n - tent\n - stove\n2. Leave") == nested
    assert shown("1. Pack\n  2. Leave") == "<ol><li>Pack</li><li>Leave</li></ol>"


def test_a_list_keeps_its_writers_numbers_and_plus_signs():
    assert shown("3. a\n1. b\n2. c") == '<ol start="3"><li>a</li><li value="1">b</li><li>c</li></ol>'
    assert shown("007) Bond") == '<ol start="7" class="long-numbers"><li data-marker="007)">Bond</li></ol>'
    assert shown("+ fast") == '<ul><li data-marker="+">fast</li></ul>'


@pytest.mark.parametrize("text", [r"$\phantom{7}x$", r"$\eqref{a}$", "$$x_1 is the first root$$"])
def test_a_formula_that_would_hide_or_join_words_shows_as_its_source(text):
    assert shown(text) == f'<span class="maths-source">{text}</span>'


def test_a_formula_keeps_a_sets_braces_and_its_line_breaks():
    assert shown("$S = {1, 2}$") == "⟦S={1,2}⟧"
    assert render_markdown(r"$$x = 1 \\ y = 2$$").count("<mtr>") == 2


def test_a_link_without_words_and_an_image_in_a_link_show_their_address():
    assert ">https://a.example</a>" in shown("[](https://a.example)")
    assert ">Image: b (https://b.example)</a>" in shown("[![b](https://b.example)](https://a.example)")
