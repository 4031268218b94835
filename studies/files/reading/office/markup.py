"""The parts and the XML that Word, Excel and PowerPoint files have in common."""

from collections.abc import Iterator
from io import BytesIO
from typing import TypeAlias

from lxml import etree
from pptx.opc.package import OpcPackage, Part

from studies.files.reading import messages
from studies.files.reading.results import Unfit

Element: TypeAlias = etree._Element

RELATIONSHIP = "{http://schemas.openxmlformats.org/officeDocument/2006/relationships}"


def open_main_part(data: bytes) -> Part:
    """All three share one container. python-pptx, unlike python-docx, opens it despite links that lead nowhere."""
    return OpcPackage.open(BytesIO(data)).main_document_part


def related(part: Part, kind: str) -> Iterator[Part]:
    for relationship in part.rels.values():
        if relationship.reltype.endswith(f"/{kind}") and not relationship.is_external:
            yield relationship.target_part


def root_of(part: Part) -> Element:
    root = etree.fromstring(part.blob, etree.XMLParser(resolve_entities=False))
    if root.getroottree().docinfo.doctype:  # Its entities are not expanded, so words would be missing.
        raise Unfit(messages.DAMAGED)
    keep_first_choices(root)
    return root


def keep_first_choices(root: Element) -> None:
    """A text box or an equation is stored twice, the second time for older programs."""
    for alternatives in list(root.iter("{*}AlternateContent")):
        for child in list(alternatives[0]) if len(alternatives) else []:
            alternatives.addprevious(child)
        alternatives.getparent().remove(alternatives)


def name_of(element: Element) -> str:
    """Without its namespace. An XML comment has none."""
    return element.tag.rpartition("}")[2] if isinstance(element.tag, str) else ""


def setting(element: Element | None, path: str) -> str | None:
    """The `val` of the element at a path such as "pPr/numPr/ilvl": None if that is absent, empty if it has none."""
    found = None if element is None else element.find("{*}" + path.replace("/", "/{*}"))
    return None if found is None else attribute(found, "val")


def is_on(element: Element | None, path: str) -> bool:
    return setting(element, path) in ("", "1", "true", "on")


def attribute(element: Element, name: str) -> str:
    """In the element's own namespace, as Word writes them."""
    namespace = element.tag.removesuffix(name_of(element))
    return element.get(namespace + name, "")


def with_address(words: str, link: Element, part: Part) -> str:
    """A link's words, with its address unless they give it already or it leads within the file."""
    target = part.rels.get(link.get(f"{RELATIONSHIP}id"))
    address = target.target_ref if target and target.is_external else ""
    if not address or words.strip() == address.removeprefix("mailto:") or not words.strip():
        return words
    return f"{words} ({address})"
