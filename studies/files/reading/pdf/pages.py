"""The text of a PDF's pages, and what it leaves out."""

from collections import defaultdict
from contextlib import closing
from itertools import groupby

import pypdfium2 as pdfium
from pypdfium2 import raw

from studies.files.reading import limits, messages
from studies.files.reading.pdf.annotations import annotations_of
from studies.files.reading.pdf.layout import text_of
from studies.files.reading.results import ReadFile, Unfit
from studies.files.reading.transcript import Transcript

SCAN = (
    "{name} has no text, and is probably a scan. "
    "Run text recognition (OCR) on it first, or attach its pages as PNG or JPEG pictures."
)
DYNAMIC_FORM = "{name} is a form that only Adobe’s programs can show. Print it to a new PDF and attach that."
TOO_MANY_PAGES = f"{{name}} has more than {limits.PAGES} pages. Attach the pages that matter instead."

# For one page, and for several.
_NO_TEXT = (
    "Page {} has no text, as in a scan, and is left out.",
    "Pages {} have no text, as in a scan, and are left out.",
)
_BLANK = ("Page {} came out blank.", "Pages {} came out blank.")  # As a damaged page also does.
_MOSTLY_PICTURE = (
    "Page {} is mostly a picture, such as a scan, and any words in that are left out.",
    "Pages {} are mostly pictures, such as scans, and any words in those are left out.",
)
_UNKNOWN_LETTERS = (
    "Page {} uses a font that does not name its letters, so its text may be wrong.",
    "Pages {} use a font that does not name its letters, so their text may be wrong.",
)

_STAMP_CHARACTERS = 200  # A scanner's or a court's stamp is text, on a page that is otherwise a picture.
_LETTERS_SAMPLED = 200


def read_pdf(data: bytes) -> ReadFile:
    document = _open(data)
    transcript = Transcript()
    doubts: defaultdict[tuple[str, str], list[int]] = defaultdict(list)
    for number, page in enumerate(document, start=1):
        with closing(page):
            transcript.begin(f"Page {number}")
            if doubt := _read_page(page, transcript):
                doubts[doubt].append(number)
    for (for_one, for_several), numbers in doubts.items():
        sentence = for_one if len(numbers) == 1 else for_several
        transcript.note(sentence.format(_ranges(numbers)))
    if document.count_attachments():
        transcript.note(messages.OBJECTS_LEFT_OUT)
    extent = messages.counted(len(document), "page", "pages")
    return transcript.finish(extent, if_empty=SCAN if _NO_TEXT in doubts else messages.NO_TEXT)


def _open(data: bytes) -> pdfium.PdfDocument:
    try:
        document = pdfium.PdfDocument(data)
    except pdfium.PdfiumError as error:
        is_locked = error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY)
        raise Unfit(messages.LOCKED if is_locked else messages.DAMAGED) from None
    if len(document) > limits.PAGES:
        raise Unfit(TOO_MANY_PAGES)
    if document.get_formtype() == raw.FORMTYPE_XFA_FULL:  # Its pages say only "Please wait".
        raise Unfit(DYNAMIC_FORM)
    document.init_forms()
    return document


def _read_page(page: pdfium.PdfPage, transcript: Transcript) -> tuple[str, str] | None:
    """Returns the doubt about this page, if there is one."""
    letters = page.get_textpage()
    if letters.count_chars() > limits.CHARACTERS:
        raise Unfit(messages.TOO_LONG)
    text = text_of(letters)
    transcript.write(text)
    for line in annotations_of(page):
        transcript.write(line)
    if not text:
        return _NO_TEXT if raw.FPDFPage_CountObjects(page) else _BLANK
    pictures = list(page.get_objects(filter=[raw.FPDF_PAGEOBJ_IMAGE]))
    if len(text) < _STAMP_CHARACTERS and _share_covered(page, pictures) > 0.5:
        return _MOSTLY_PICTURE
    if pictures:
        transcript.note(messages.PICTURES_LEFT_OUT)
    return _UNKNOWN_LETTERS if _share_unknown(letters) > 0.1 else None


def _share_covered(page: pdfium.PdfPage, pictures: list[pdfium.PdfImage]) -> float:
    area = 0.0
    for picture in pictures:
        left, bottom, right, top = picture.get_bounds()
        area += (right - left) * (top - bottom)
    width, height = page.get_size()
    return area / max(width * height, 1)


def _share_unknown(letters: pdfium.PdfTextPage) -> float:
    count = letters.count_chars()
    sample = range(0, count, 1 + count // _LETTERS_SAMPLED)
    unknown = sum(raw.FPDFText_HasUnicodeMapError(letters, index) == 1 for index in sample)
    return unknown / len(sample)


def _ranges(numbers: list[int]) -> str:
    """With each run of pages as its first and last."""
    ranges = []
    for _, run in groupby(enumerate(numbers), key=lambda pair: pair[1] - pair[0]):
        first, *rest = (number for _, number in run)
        ranges.append(f"{first}–{rest[-1]}" if rest else str(first))
    return ", ".join(ranges)
