"""Pictures, diagrams and equations, which are stored the same in Word and PowerPoint."""

from collections.abc import Iterator

from studies.files.reading import messages
from studies.files.reading.office.markup import RELATIONSHIP, Element, Part, name_of, root_of, setting

EQUATIONS = "Equations are written on one line, and may have lost some of their form."

# By the name of the element that stands for it.
LEFT_OUT = {
    "blip": messages.PICTURES_LEFT_OUT,
    "imagedata": messages.PICTURES_LEFT_OUT,
    "chart": messages.CHARTS_LEFT_OUT,
    "OLEObject": messages.OBJECTS_LEFT_OUT,
    "oleObj": messages.OBJECTS_LEFT_OUT,
    "altChunk": messages.OBJECTS_LEFT_OUT,
}

_EQUATION_FORMS = {"num": "({})", "den": "/({})", "sup": "^({})", "sub": "_({})", "deg": "[{}]", "mr": "[{}]"}


def paragraphs_of(drawing: Element) -> Iterator[str]:
    for paragraph in drawing.iter("{*}p"):
        pieces = ["\n" if name_of(piece) == "br" else piece.text or "" for piece in paragraph.iter("{*}t", "{*}br")]
        if text := "".join(pieces).strip():
            yield text


def diagram_text(reference: Element, part: Part) -> str:
    """The words of a SmartArt diagram, which are in a part of their own."""
    diagram = root_of(part.rels[reference.get(f"{RELATIONSHIP}dm")].target_part)
    return f"[Diagram: {'; '.join(paragraphs_of(diagram))}]"


def equation_text(element: Element) -> str:
    name = name_of(element)
    if name == "t":
        return element.text or ""
    if name == "del" or name.endswith("Pr"):
        return ""
    pieces = [equation_text(child) for child in element]
    text = "".join(pieces)
    if name == "d":
        opening = setting(element, "dPr/begChr")
        closing = setting(element, "dPr/endChr")
        inside = ", ".join(filter(None, pieces))
        return f"{'(' if opening is None else opening}{inside}{')' if closing is None else closing}"
    if name == "rad":
        return f"√({text})"
    if name == "nary":
        return (setting(element, "naryPr/chr") or "∫") + text
    if name in ("mr", "eqArr"):
        text = ", ".join(filter(None, pieces))
    return _EQUATION_FORMS.get(name, "{}").format(text) if text else ""
