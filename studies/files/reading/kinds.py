"""What a file is, from its bytes alone. Endings are often wrong."""

import re
from enum import StrEnum

from studies.files.reading import messages
from studies.files.reading.results import Content, Unfit


class Kind(StrEnum):
    TEXT = "text"
    PDF = "pdf"
    OFFICE = "office"
    PICTURE = "picture"


ARCHIVE = "{name} is an archive, such as a zip file. Unpack it and attach the files that matter."
OLD_OFFICE = "{name} is in an old Office format. Save it as .docx, .xlsx, .pptx or PDF and attach that."

_PICTURE = re.compile(rb"\x89PNG\r\n\x1a\n|\xff\xd8\xff|RIFF.{4}WEBPVP8", re.DOTALL)
_COMPOUND_FILE = b"\xd0\xcf\x11\xe0"
_OPEN_DOCUMENT = rb"PK\x03\x04.{26}mimetypeapplication/vnd\.oasis\.opendocument\."

# Each pattern goes beyond what a sentence could start with.
_REFUSED = {
    _OPEN_DOCUMENT + b"text": "{name} is an OpenDocument text (.odt). Save it as .docx or PDF and attach that.",
    _OPEN_DOCUMENT + b"spread": "{name} is an OpenDocument spreadsheet (.ods). Save it as .xlsx and attach that.",
    _OPEN_DOCUMENT: "{name} is an OpenDocument presentation or drawing. Save it as .pptx or PDF and attach that.",
    rb"\{\\rtf": "{name} is in Rich Text Format (.rtf). Save it as .docx or PDF and attach that.",
    rb"\0.{3}ftypavi[fs]": "{name} is an AVIF picture. Save it as JPEG or PNG and attach that.",
    rb"\0.{3}ftyp(hei|hev|mif1|msf1)": "{name} is a HEIC picture. Save it as JPEG or PNG and attach that.",
    rb"GIF8[79]a.{0,20}[\0-\x08\x80-\xff]": "{name} is a GIF picture. Save it as PNG and attach that.",
    rb"II\*\0|MM\0\*": "{name} is a TIFF picture. Save it as JPEG or PNG and attach that.",
    rb"BM.{4}\0{4}": "{name} is a BMP picture. Save it as PNG and attach that.",
    rb"PK\x05\x06|\x1f\x8b\x08|7z\xbc\xaf|Rar!\x1a\x07|\xfd7zXZ": ARCHIVE,
}

# By the name of a stream inside a compound file.
_COMPOUND_KINDS = {
    "EncryptedPackage": messages.LOCKED,
    "__substg1.0_": "{name} is an Outlook message (.msg). Paste its text, or save it as PDF and attach that.",
    "WordDocument": "{name} is an old Word file (.doc). Save it as .docx or PDF and attach that.",
    "Workbook": "{name} is an old Excel file (.xls). Save it as .xlsx and attach that.",
    "PowerPoint Document": "{name} is an old PowerPoint file (.ppt). Save it as .pptx or PDF and attach that.",
}


def kind_of(data: Content) -> Kind:
    """Raises Unfit for what can be refused on sight. Whatever has no known signature is tried as text."""
    for signature, message in _REFUSED.items():
        if re.match(signature, data, re.DOTALL):
            raise Unfit(message)
    if data[:4] == _COMPOUND_FILE:
        raise Unfit(_compound_refusal(data))
    if data[:4] == b"PK\x03\x04":
        return Kind.OFFICE
    if _PICTURE.match(data):
        return Kind.PICTURE
    return Kind.PDF if _is_pdf(data) else Kind.TEXT


def _is_pdf(data: Content) -> bool:
    if re.match(rb"%PDF-\d\.\d\s*[\r\n%]", data):
        return True
    # Some servers put bytes before the header. A text that only mentions it does not also end like a PDF.
    return b"%PDF-" in data[:1024] and bool(re.search(rb"startxref\s+\d+\s+%%EOF[\s\0]*$", data[-1024:]))


def _compound_refusal(data: Content) -> str:
    """The first stream wins, since a document lists its own before those of the files embedded in it."""
    places = {data.find(stream.encode("utf-16-le"), 0): message for stream, message in _COMPOUND_KINDS.items()}
    places.pop(-1, None)
    return places[min(places)] if places else OLD_OFFICE
