"""Check that a rendering still holds its text. This shares no code with the renderer, and does not parse Markdown.

It reads the HTML and the text side by side. Each visible character must be the text's next one, and the text may
skip only white space, and the markup of the very tag that stands at that place. Where markup could be read in two
ways, both are followed.
"""

import re
import unicodedata
from collections import Counter
from html.parser import HTMLParser
from urllib.parse import unquote

FENCE = r"(?:`{3,}|~{3,})"
JOINING_LETTER = "[\u0590-\u1dff\u2e80-\uffef]"
# Stars inside a word or a product are operators, and the underscores of __init__ are part of its name.
OPENINGS = {
    "strong": rf"(?<![A-Za-z0-9)\]])\*\*|\*\*(?={JOINING_LETTER})|(?<![^\W_])__(?![a-z]+__)",
    "em": r"(?<![^\W_])(?<![)\]\\/])[*_]",
    "s": "~~",
    "code": "`+",
    "pre": rf"(?:{FENCE}(?: *[\w+#-]+ *$)?)?",
    "heading": r"(?:#{1,6}(?=\s))?",
    "hr": r"(?:[-*_][ \t]*){3,}$",
    "blockquote": r">(?!=)",
    "tr": r"\|?",
    "a": r"!?\[|<",
}
CLOSINGS = {
    "strong": r"(?<![0-9])\*\*|\*\*(?![0-9])|__(?![^\W_])",
    "em": r"[*_](?![^\W_])",
    "s": "~~",
    "code": "`+",
    "pre": f"{FENCE}?",
    "heading": r"(?:#+ *$|={3,} *$|-{3,} *$)?",
    "td": r"\|?",
    "th": r"\|?",
    "thead": r"[-|: \t]+$",
}
LINK_END = re.compile(r"""\]\(\s*<?(?P<address>\S*?)>?(?:\s+["'(](?P<title>.*?)["')])?\s*\)""")
ESCAPE = re.compile(r"\\[-*_\[\]$`|#~+>.)]")
PATH_OR_PATTERN = re.compile(r"\\[A-Za-z\\]")
FORMULA = re.compile(
    r"\$\$(.+?)\$\$|\$((?:\\.|[^$])+)\$|\\\((.+?)\\\)|\\\[(.+?)\\\]|(\\begin\{(?P<name>[a-z*]+)\}.*?\\end\{(?P=name)\})",
    re.DOTALL,
)
LATEX_MARKUP = re.compile(
    r"\\begin\{array\}\{.*?\}|\\(?:begin|end|color|textcolor|label|hspace)\{.*?\}|\\\\(?:\[\w+\])?|\\[A-Za-z]+|\\[,;:!]"
)
NO_FORMULA = re.compile(r"\$+[^\\=^_]*?[A-Za-z]{3,}[ :]+[A-Za-z\d]{2}[^\\=^_]*|\\\[\d+\\\]")
OPERATORS = "+-*/=<>%|!"
TYPESET_OPERATORS = str.maketrans("−∗∣‖∕", "-*||/")


def first_loss(text, html):
    """The text from where its rendering first departs from it, or None if the rendering holds it all."""
    reader = _Reader(re.sub(r"\r\n?", "\n", text))
    reader.feed(html)
    reader.close()
    if any(place == len(reader.text) for place in reader.starts()):
        return None
    return reader.text[max(0, reader.furthest - 20) : reader.furthest + 40]


class _Reader(HTMLParser):
    def __init__(self, text):
        super().__init__()
        self.text = text
        self.places = {0}  # Where in the text the reading may be.
        self.furthest = 0
        self.inside = Counter()
        self.numbers = []
        self.link = {}
        self.typeset = ""
        self.has_label = False

    def handle_starttag(self, tag, attrs):
        attributes = dict(attrs)
        if self.inside["math"] or tag == "math":
            self.inside["math"] = 1
            return
        if tag in ("ol", "ul"):
            self.numbers.append(int(attributes.get("start", 1)) if tag == "ol" else None)
        elif tag == "li":
            self.skip(self.marker(attributes))
        elif tag == "br" and (self.inside["td"] or self.inside["th"]):
            self.skip("(?i:<br ?/?>)")
        elif attributes.get("class") == "code-label":
            self.has_label = True
            self.skip(FENCE)
        elif not (tag == "pre" and self.has_label):
            self.skip_markup(OPENINGS, tag)
        if tag == "a":
            self.link = attributes
        self.inside[tag] += 1

    def handle_endtag(self, tag):
        if tag == "math":
            self.move({end for place in self.starts() for end in self.formula_ends(place)})
            self.inside["math"] = 0
            self.typeset = ""
        if self.inside["math"] or tag == "math":
            return
        if tag in ("ol", "ul"):
            self.numbers.pop()
        elif tag == "a":
            self.move({end for place in self.starts() for end in self.link_ends(place)})
        elif tag == "pre":
            self.has_label = False
        elif tag == "blockquote":
            self.move(self.starts())
        self.skip_markup(CLOSINGS, tag)
        self.inside[tag] -= 1

    def handle_data(self, data):
        if self.inside["math"]:
            self.typeset += data
            return
        exact = data.strip()
        starts = self.starts()
        if all(self.text.startswith(exact, place) for place in starts):  # The usual case, made quick.
            self.move({place + len(exact) for place in starts} if exact else self.places)
            return
        readings = {data}
        if self.inside["a"]:  # An image is announced, and a link without words shows its address.
            readings |= {re.sub("Image:?", "", data), data.replace(self.link.get("href", ""), "")}
        before = self.places
        after = set()
        for reading in readings:
            self.places = before
            for character in "".join(reading.split()):
                self.move({end for place in self.starts() for end in self.character_ends(place, character)})
            after |= self.places
        self.places = after

    def marker(self, attributes):
        if self.numbers[-1] is None:
            return r"[-+*](?!\S)"
        number = int(attributes.get("value", self.numbers[-1]))
        self.numbers[-1] = number + 1
        return rf"0*{number}[.)]"

    def skip_markup(self, markup, tag):
        name = "heading" if re.fullmatch(r"h\d", tag) else tag
        if name in markup and not (name == "code" and self.inside["pre"]):
            self.skip(markup[name])

    def skip(self, pattern):
        compiled = re.compile(pattern, re.MULTILINE)
        starts = self.starts()
        ends = {match.end() for place in starts if (match := compiled.match(self.text, place))}
        # What looks like optional markup may be the next visible character instead.
        self.move(ends | starts if compiled.fullmatch("") else ends)

    def move(self, places):
        self.places = places
        self.furthest = max([self.furthest, *places])

    def starts(self):
        """The places of the next character, past white space and the marks that continue a quote."""
        starts = set()
        for place in self.places:
            while True:
                while self.text[place : place + 1].isspace():
                    place += 1
                starts.add(place)
                if not self.continues_quote(place):
                    break
                place += 1
        return starts

    def continues_quote(self, place):
        if not self.text.startswith(">", place) or not self.inside["blockquote"]:
            return False
        line_start = self.text.rfind("\n", 0, place) + 1
        return not self.text[line_start:place].strip("> \t")

    def character_ends(self, place, character):
        if self.text.startswith(character, place):
            yield place + 1
        if self.text.startswith("\\" + character, place) and self.is_escape(place):
            yield place + 2
        if self.inside["a"]:
            image = re.compile(rf"(?:!\[|\]|!\[\])\s*{re.escape(character)}").match(self.text, place)
            if image and "![" in self.text[: place + 2]:
                yield image.end()

    def is_escape(self, place):
        if self.text.startswith(r"\|", place) and (self.inside["td"] or self.inside["th"]):
            return True
        word = re.split(r"\s", self.text[:place])[-1] + re.split(r"\s", self.text[place:])[0]
        return not self.inside["code"] and ESCAPE.match(self.text, place) and not PATH_OR_PATTERN.search(word)

    def link_ends(self, place):
        if self.text.startswith(">", place):
            yield place + 1
        address = unquote(self.link.get("href", "")).lower()
        for end in range(place + 3, min(len(self.text), place + 3 * len(address) + 200) + 1):
            typed = LINK_END.fullmatch(self.text, place, end)
            if typed and unquote(typed["address"]).lower() == address and typed["title"] == self.link.get("title"):
                yield end

    def formula_ends(self, place):
        formula = FORMULA.match(self.text, place)
        if not formula or NO_FORMULA.fullmatch(formula[0]):
            return
        latex = next(group for group in formula.groups() if group)
        if self.inside["blockquote"]:
            latex = re.sub(r"\n[> ]+", "\n", latex)
        typed = _symbols(LATEX_MARKUP.sub(" ", latex))
        if typed <= _symbols(self.typeset):
            yield formula.end()


def _symbols(text):
    """Letters, digits and operators, whatever their mathematical font."""
    plain = unicodedata.normalize("NFKD", text).translate(TYPESET_OPERATORS)
    return Counter(symbol for symbol in plain if symbol.isalnum() or symbol in OPERATORS)
