"""What Word shows before a paragraph, such as "4.2" or "(a)". The file stores only the rules to count by."""

import re
from collections import defaultdict
from collections.abc import Iterator

from studies.files.reading.office.markup import Element, Part, attribute, is_on, related, root_of, setting
from studies.files.reading.office.numerals import numeral


class Numbering:
    def __init__(self, document: Part) -> None:
        self.styles = _index(document, "styles", "style", "styleId")
        self.lists = _index(document, "numbering", "num", "numId")
        self.schemes = _index(document, "numbering", "abstractNum", "abstractNumId")
        self.counts: defaultdict[str, dict[int, int]] = defaultdict(dict)  # Lists of one scheme count on together.
        self.restarted: set[tuple[str, int]] = set()

    def next_label(self, paragraph: Element) -> str:
        """Call it once for each paragraph, in order."""
        styles = list(self._styles_of(paragraph))
        sources = [paragraph, *styles]
        label = self._count(sources, styles)
        for style in styles:
            if heading := re.fullmatch(r"heading ([1-6])", (setting(style, "name") or "").lower()):
                return f"{'#' * int(heading[1])} {label.lstrip()}"
        return label

    def _styles_of(self, paragraph: Element) -> Iterator[Element]:
        """Its own, and then each that this is based on."""
        seen = set()
        key = setting(paragraph, "pPr/pStyle")
        while key and key in self.styles and key not in seen:
            seen.add(key)
            yield self.styles[key]
            key = setting(self.styles[key], "basedOn")

    def _count(self, sources: list[Element], styles: list[Element]) -> str:
        list_id = _first(sources, "pPr/numPr/numId")
        if list_id not in self.lists:
            return ""
        scheme_id = self._scheme_of(list_id)
        levels = self._levels(list_id, scheme_id)
        depth = int(_first(sources, "pPr/numPr/ilvl") or _depth_of_style(levels, styles))
        if depth not in levels:
            return ""
        counts = self.counts[scheme_id]
        self._advance(counts, levels, depth)
        self._restart_once(counts, list_id, depth)
        return _label(levels, counts, depth)

    def _scheme_of(self, list_id: str) -> str:
        scheme_id = setting(self.lists[list_id], "abstractNumId") or ""
        list_style = self.styles.get(setting(self.schemes.get(scheme_id), "numStyleLink") or "")
        linked_list = self.lists.get(setting(list_style, "pPr/numPr/numId") or "")
        return setting(linked_list, "abstractNumId") or scheme_id

    def _levels(self, list_id: str, scheme_id: str) -> dict[int, Element]:
        levels = {}
        for source in (self.schemes.get(scheme_id), self.lists[list_id]):
            for level in () if source is None else source.iter("{*}lvl"):
                levels[int(attribute(level, "ilvl") or 0)] = level
        return levels

    def _advance(self, counts: dict[int, int], levels: dict[int, Element], depth: int) -> None:
        for other, level in levels.items():
            start = int(setting(level, "start") or 0)
            if other < depth:
                counts.setdefault(other, start)
            elif other == depth:
                counts[other] = counts.get(other, start - 1) + 1
            elif depth < int(setting(level, "lvlRestart") or other):
                counts.pop(other, None)

    def _restart_once(self, counts: dict[int, int], list_id: str, depth: int) -> None:
        if (list_id, depth) in self.restarted:
            return
        self.restarted.add((list_id, depth))
        for override in self.lists[list_id].iterfind("{*}lvlOverride"):
            start = setting(override, "startOverride")
            if start and attribute(override, "ilvl") == str(depth):
                counts[depth] = int(start)


def _label(levels: dict[int, Element], counts: dict[int, int], depth: int) -> str:
    level = levels[depth]
    if setting(level, "numFmt") == "bullet":
        return f"{'  ' * depth}- "

    def fill_in(placeholder: re.Match[str]) -> str:
        other = int(placeholder[1]) - 1
        form = setting(levels.get(other), "numFmt") or "decimal"
        if is_on(level, "isLgl") and form != "decimalZero":  # Section 4.2 under Article IV.
            form = "decimal"
        return numeral(counts.get(other, 1), form)

    label = re.sub(r"%([1-9])", fill_in, setting(level, "lvlText") or "").strip()
    return f"{'  ' * depth}{label} " if label else ""


def _depth_of_style(levels: dict[int, Element], styles: list[Element]) -> int:
    for style in styles:
        for depth, level in levels.items():
            if setting(level, "pStyle") == attribute(style, "styleId"):
                return depth
    return 0


def _first(sources: list[Element], path: str) -> str:
    for source in sources:
        if value := setting(source, path):
            return value
    return ""


def _index(document: Part, kind: str, tag: str, key: str) -> dict[str, Element]:
    elements = {}
    for part in related(document, kind):
        for element in root_of(part).iterfind("{*}" + tag):
            elements[attribute(element, key)] = element
    return elements
