"""A PowerPoint file, slide by slide, with its speaker notes and comments."""

from collections.abc import Iterable, Iterator
from io import BytesIO

from pptx.package import Package
from pptx.shapes.base import BaseShape
from pptx.shapes.graphfrm import GraphicFrame
from pptx.shapes.group import GroupShape
from pptx.slide import Slide

from studies.files.reading import digits, limits, messages
from studies.files.reading.office import drawings
from studies.files.reading.office.markup import (
    Element,
    Part,
    keep_first_choices,
    name_of,
    related,
    root_of,
    with_address,
)
from studies.files.reading.office.numerals import numeral
from studies.files.reading.results import ReadFile, Unfit
from studies.files.reading.transcript import Transcript, table_row

TOO_MANY_SLIDES = f"{{name}} has more than {limits.PAGES} slides. Attach the slides that matter instead."
HIDDEN_SLIDES = "Hidden slides are included."

_NUMBER_FORMS = {"alphaLc": "lowerLetter", "alphaUc": "upperLetter", "romanLc": "lowerRoman", "romanUc": "upperRoman"}


def read_slides(data: bytes) -> ReadFile:
    slides = Package.open(BytesIO(data)).presentation_part.presentation.slides  # `Presentation` refuses a .ppsx.
    if len(slides) > limits.PAGES:
        raise Unfit(TOO_MANY_SLIDES)
    transcript = Transcript()
    for number, slide in enumerate(slides, start=1):
        is_hidden = slide.element.get("show") in ("0", "false")
        transcript.begin(f"Hidden slide {number}" if is_hidden else f"Slide {number}")
        if is_hidden:
            transcript.note(HIDDEN_SLIDES)
        _write_slide(transcript, slide)
    return transcript.finish(messages.counted(len(slides), "slide", "slides"))


def _write_slide(transcript: Transcript, slide: Slide) -> None:
    keep_first_choices(slide.element)  # python-pptx skips a shape that is stored twice.
    title = slide.shapes.title
    for text in _texts(sorted(slide.shapes, key=lambda shape: shape != title)):
        transcript.write(text)
    for element in slide.element.iter():
        name = name_of(element)
        if name in drawings.LEFT_OUT:
            transcript.note(drawings.LEFT_OUT[name])
        elif name == "oMath":
            transcript.note(drawings.EQUATIONS)
    if slide.has_notes_slide and (notes := _speaker_notes(slide)):
        transcript.write(f"[Speaker notes: {notes}]")
    for part in related(slide.part, "comments"):
        for comment in root_of(part).iter("{*}text", "{*}txBody"):  # As older and newer versions store them.
            transcript.write(f"[Comment: {' '.join(drawings.paragraphs_of(comment)) or comment.text}]")


def _speaker_notes(slide: Slide) -> str:
    notes = slide.notes_slide
    shapes = [shape for shape in notes.shapes if not shape.is_placeholder or shape == notes.notes_placeholder]
    return "\n".join(_texts(shapes)).strip()


def _texts(shapes: Iterable[BaseShape]) -> Iterator[str]:
    for shape in shapes:
        if isinstance(shape, GroupShape):
            yield from _texts(shape.shapes)
        elif isinstance(shape, GraphicFrame) and shape.has_table:
            for row in shape.element.iter("{*}tr"):
                yield table_row("\n".join(_paragraphs(cell, shape.part)) for cell in row.iter("{*}tc"))
        else:
            yield from _paragraphs(shape.element, shape.part)
            for reference in shape.element.iter("{*}relIds"):
                yield drawings.diagram_text(reference, shape.part)


def _paragraphs(container: Element, part: Part) -> Iterator[str]:
    counts: dict[int, int] = {}
    for paragraph in container.iter("{*}p"):
        text = "".join(_piece(piece, part) for piece in paragraph)
        if text.strip():
            yield _label(paragraph, counts) + text


def _label(paragraph: Element, counts: dict[int, int]) -> str:
    """Its indent and its number. `counts` holds the last number at each depth."""
    looks = paragraph.find("{*}pPr")
    depth = 0 if looks is None else min(int(looks.get("lvl", 0)), 8)
    rule = paragraph.find("{*}pPr/{*}buAutoNum")
    previous = counts.get(depth)
    for deeper in range(depth, 9):
        counts.pop(deeper, None)
    if rule is None:
        return "  " * depth
    counts[depth] = int(rule.get("startAt", 1)) if previous is None else previous + 1
    scheme = rule.get("type", "")
    number = numeral(counts[depth], _NUMBER_FORMS.get(scheme[:7], "decimal"))
    return f"{'  ' * depth}{number}{')' if 'Paren' in scheme else '.'} "


def _piece(piece: Element, part: Part) -> str:
    name = name_of(piece)
    if name == "br":
        return "\n"
    if name == "m":
        return drawings.equation_text(piece)
    text = piece.findtext("{*}t") or ""
    looks = piece.find("{*}rPr")
    if looks is None or not text.strip():
        return text
    rise = float(looks.get("baseline", "0").rstrip("%"))
    if rise > 0:
        text = digits.raised(text)
    elif rise < 0:
        text = digits.lowered(text)
    if looks.get("strike", "noStrike") != "noStrike":
        text = f"~~{text}~~"
    for click in looks.iterfind("{*}hlinkClick"):
        text = with_address(text, click, part)
    return text
