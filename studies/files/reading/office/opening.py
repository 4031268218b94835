"""Which kind of Office file a zip archive is, and whether it is safe to unpack."""

import pkgutil
from io import BytesIO
from zipfile import ZipFile

from lxml import etree

from studies.files.reading import kinds, limits, messages
from studies.files.reading.results import ReadFile, Unfit

UNPACKS_HUGELY = f"{{name}} unpacks to more than {limits.UNPACKED_MB} MB. Attach the part that matters instead."
TOO_MANY_PARTS = f"{{name}} is made of more than {limits.PARTS:,} parts. Attach the part that matters instead."
STRICT = "{name} is in the Strict Open XML format. Save it as an ordinary .docx, .xlsx or .pptx and attach that."
BINARY_WORKBOOK = "{name} is a binary Excel workbook (.xlsb). Save it as .xlsx and attach that."
APPLE = "{name} is a Pages, Numbers or Keynote file. Export it as PDF, .docx, .xlsx or .pptx and attach that."

# By the folder of their parts, which templates and files with macros share.
READERS = {
    "word": "studies.files.reading.office.word:read_word",
    "xl": "studies.files.reading.office.workbook:read_workbook",
    "ppt": "studies.files.reading.office.slides:read_slides",
}


def read_office(data: bytes) -> ReadFile:
    with ZipFile(BytesIO(data)) as archive:
        folder = _main_folder(archive)
        _check_contents(archive)
    read = pkgutil.resolve_name(READERS[folder])
    try:
        return read(data)
    except etree.XMLSyntaxError as error:
        is_out_of_memory = error.code == etree.ErrorTypes.ERR_NO_MEMORY
        raise Unfit(messages.TOO_MUCH_MEMORY if is_out_of_memory else messages.DAMAGED) from None


def _main_folder(archive: ZipFile) -> str:
    names = archive.namelist()
    if "xl/workbook.bin" in names:
        raise Unfit(BINARY_WORKBOOK)
    if "Index/Document.iwa" in names:
        raise Unfit(APPLE)
    folders = {name.partition("/")[0] for name in names}
    if "[Content_Types].xml" in names:
        for folder in READERS:
            if folder in folders:
                return folder
    raise Unfit(kinds.ARCHIVE)


def _check_contents(archive: ZipFile) -> None:
    """zipfile gives no more than the size that a part declares, so a false size gains nothing."""
    parts = archive.infolist()
    if len(parts) > limits.PARTS:
        raise Unfit(TOO_MANY_PARTS)
    if sum(part.file_size for part in parts) > limits.UNPACKED_MB * 2**20:
        raise Unfit(UNPACKS_HUGELY)
    if any(part.flag_bits & 1 for part in parts):
        raise Unfit(messages.LOCKED)
    if b"purl.oclc.org/ooxml" in archive.read("_rels/.rels"):
        raise Unfit(STRICT)
