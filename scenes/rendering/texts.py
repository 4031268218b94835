"""Made-up answers, in which markup stands beside the things that look like it."""

import random

WORDS = [
    "tea",
    "Total",
    "x",
    "y2",
    "42",
    "3.5",
    "naïve",
    "面积",
    "서버",
    "مرحبا",
    "[hidden]",
    "&lt;",
    "<b>",
    "(a)",
    "50%",
]
LOOKALIKES = [
    "2*3*4", "5*x", "a**2", "(a+b)*(c+d)", "*.py", "src/**/*.js", "COUNT(*)", "*args", "**kwargs", "/* note */",
    "2 * 3", '"*"', "__init__", "snake_case", "_id", "~5", r"C:\Users\.config", r"\\files\team\_old", r"\d+\.\d+",
    r"\[1\]", r"\*", "$5", "$10-$20", "15$", "$$", "$$$", "$HOME", "a|b", "||", "|x|", ">=", "<br>", "#1", "-", "+",
    "=", "`", "[", "]", "\\",
]  # fmt: skip
WRAPPERS = [
    "**{}**", "*{}*", "_{}_", "***{}***", "~~{}~~", "`{}`", "[{}](https://example.org/a)", "({})", "{}:", "{}.",
]  # fmt: skip
FORMULAS = ["$x^2$", "$P(H|E)$", r"$\|v\|_2$", r"\(a*b < 3\)", r"$$\frac{1}{2} + y$$", r"\[n = 20% \times 80\]"]
LINE_STARTS = [
    "",
    "",
    "",
    "- ",
    "* ",
    "+ ",
    "1. ",
    "7. ",
    "2) ",
    "  - ",
    " - ",
    "  ",
    "10. ",
    "    ",
    "> ",
    "# ",
    "### ",
]
WHOLE_LINES = ["", "", "---", "=", "+ 30", "```", "```sh", "```print(1)", "~~~", "$$", ">>> 1 + 1", "1984."]


def made_up_answers(count, *, seed):
    chance = random.Random(seed)
    for _ in range(count):
        blocks = [_block(chance) for _ in range(chance.randint(1, 5))]
        yield "\n".join(blocks)


def _block(chance):
    kind = chance.random()
    if kind < 0.2:
        return chance.choice(WHOLE_LINES)
    if kind < 0.35:
        return _table(chance)
    return chance.choice(LINE_STARTS) + _phrase(chance, most=6)


def _table(chance):
    cells = [_phrase(chance, most=2) for _ in range(chance.randint(1, 4))]
    return "| a | b |\n|---|--:|\n| " + " | ".join(cells) + " |"


def _phrase(chance, *, most):
    parts = []
    for _ in range(chance.randint(1, most)):
        part = chance.choice(chance.choice([WORDS, WORDS, LOOKALIKES, LOOKALIKES, FORMULAS]))
        if chance.random() < 0.25:
            part = chance.choice(WRAPPERS).format(part)
        parts.append(part)
    return " ".join(parts)


def hostile_answers(length):
    """Texts of about `length` characters that are slow to parse, by name."""
    units = {
        "nested quotes": "> ", "nested lists": "- ", "nested brackets": "[", "nested images": "![a",
        "open stars": "*a ", "paired stars": "**a** ", "nested stars": "*a _b ", "backticks": "`a``", "dollars": "$a ",
        "formulas": "$x^2$ ", "open formulas": "\\[ \\( ", "backslashes": "\\_", "open fences": "```a\n",
        "short items": "1. a\n  - b\n", "links": "[a](https://a.b) ", "two directions": "> - ا b\n",
    }  # fmt: skip
    texts = {name: unit * (length // len(unit)) for name, unit in units.items()}
    texts["wide table"] = "|a" * 250 + "\n" + "|-" * 250 + "\n" + "|b\n" * (length // 3 - 400)
    texts["bars in a row"] = "a|b\n-|-\n" + ("|\\[`" * 1_000 + "\n") * (length // 4_010)
    texts["deep stars"] = "**a " * (length // 8) + "b** " * (length // 8)
    return texts
