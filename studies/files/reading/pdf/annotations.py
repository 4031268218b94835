"""What was typed onto a PDF's page: form fields and comments. Neither is part of the page's own text."""

import ctypes
from collections.abc import Callable, Iterator

import pypdfium2 as pdfium
from pypdfium2 import raw

_WITHOUT_WORDS = (raw.FPDF_ANNOT_LINK, raw.FPDF_ANNOT_POPUP)  # A popup repeats the comment that it belongs to.


def annotations_of(page: pdfium.PdfPage) -> Iterator[str]:
    for index in range(raw.FPDFPage_GetAnnotCount(page)):
        annotation = raw.FPDFPage_GetAnnot(page, index)
        subtype = raw.FPDFAnnot_GetSubtype(annotation)
        is_hidden = raw.FPDFAnnot_GetFlags(annotation) & raw.FPDF_ANNOT_FLAG_HIDDEN
        if is_hidden or subtype in _WITHOUT_WORDS:
            line = ""
        elif subtype == raw.FPDF_ANNOT_WIDGET:
            line = _field(page.formenv, annotation)
        else:
            line = _comment(annotation)
        raw.FPDFPage_CloseAnnot(annotation)
        yield line


def _comment(annotation: raw.FPDF_ANNOTATION) -> str:
    words = _entry(annotation, b"Contents")
    return f"[Comment: {words}]" if words else ""


def _field(form: pdfium.PdfFormEnv | None, annotation: raw.FPDF_ANNOTATION) -> str:
    """Merging PDFs often drops their form, and leaves the fields on the pages."""
    label = _entry(annotation, b"TU") or _entry(annotation, b"T")
    value = _entry(annotation, b"V")
    if form:
        is_radio = raw.FPDFAnnot_GetFormFieldType(form, annotation) == raw.FPDF_FORMFIELD_RADIOBUTTON
        if is_radio and not raw.FPDFAnnot_IsChecked(form, annotation):
            return ""
        label = label or _string(raw.FPDFAnnot_GetFormFieldName, form, annotation)
        value = _string(raw.FPDFAnnot_GetFormFieldValue, form, annotation) or value
    return f"[Field “{label}”: {value}]" if value else ""


def _entry(annotation: raw.FPDF_ANNOTATION, key: bytes) -> str:
    return _string(raw.FPDFAnnot_GetStringValue, annotation, key)


def _string(function: Callable[..., int], *arguments: object) -> str:
    """PDFium gives a string's size on the first call, and fills a buffer on the second."""
    size = function(*arguments, None, 0)
    buffer = ctypes.create_string_buffer(size)
    function(*arguments, ctypes.cast(buffer, ctypes.POINTER(raw.FPDF_WCHAR)), size)
    return buffer.raw.decode("utf-16-le", errors="replace").rstrip("\0").strip()
