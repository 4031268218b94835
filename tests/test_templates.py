"""Templates stay as readable as the Python, whose lines ruff limits."""

import re
from pathlib import Path

MOST_COLUMNS = 120
TEMPLATES = Path(__file__).parent.parent / "templates"
# A template tag cannot span lines, and a line break would change an attribute's value.
UNBREAKABLE = re.compile(r'\{%[^%]*%\}|[\w-]+="[^"]*"')
NOTICE = re.compile(r'<p\s[^>]*class="(?P<classes>[^"]*\bnotice\b[^"]*)"[^>]*>(?P<text>.*?)</p>', re.DOTALL)


def sources():
    found = {str(path.relative_to(TEMPLATES)): path.read_text() for path in TEMPLATES.rglob("*.html")}
    assert "base.html" in found
    return found


def test_no_line_is_too_long_unless_it_cannot_be_broken():
    too_long = []
    for name, source in sources().items():
        for number, line in enumerate(source.splitlines(), start=1):
            if len(line) > MOST_COLUMNS and not UNBREAKABLE.fullmatch(line.strip()):
                too_long.append(f"{name}:{number}")
    assert too_long == []


def test_a_notice_that_spans_lines_has_the_class_wrapped():
    """Any other notice shows its line breaks, as a message of several lines needs."""
    unmarked = []
    for name, source in sources().items():
        for notice in NOTICE.finditer(source):
            if "\n" in notice["text"] and "wrapped" not in notice["classes"]:
                unmarked.append(f"{name}: {notice['text'].strip()[:40]}")
    assert unmarked == []
