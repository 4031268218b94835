"""Files to attach. The three beside this module are simulated, and were saved by LibreOffice."""

import struct
import zlib
from io import BytesIO
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

from PIL import ExifTags, Image

FOLDER = Path(__file__).parent
CONTRACT = FOLDER / "contract.pdf"
LETTER = FOLDER / "letter.docx"
BUDGET = FOLDER / "budget.xlsx"
SENTENCES = {
    CONTRACT: "The lighthouse lens shall be delivered before the herring season.",
    LETTER: "The marmalade shipment leaves the orchard on Thursday.",
    BUDGET: "The observatory roof needs repainting before the eclipse.",
}
PRIVATE_METADATA = "Planted Camera Owner"

_FONTS = (
    b"/F1 << /Type /Font /Subtype /Type1 /BaseFont /Helvetica >> "
    b"/Joined << /Type /Font /Subtype /Type1 /BaseFont /Helvetica /Encoding << /Differences [65 /fi /ffl] >> >> "
    b"/Unnamed << /Type /Font /Subtype /Type1 /BaseFont /Helvetica /Encoding << /Differences [65 /g1 /g2] >> >>"
)
SCANNED_PAGE = b"q 595 0 0 842 0 0 cm BI /W 1 /H 1 /BPC 8 /CS /G ID \x80 EI Q "


def text_page(*lines, left=40, font="F1"):
    """What a PDF's page holds to show these lines."""
    shown = " ".join(f"({line}) '" for line in lines)
    return f"BT /{font} 9 Tf 12 TL {left} 810 Td {shown} ET ".encode("latin-1")


def pdf_of(*pages, are_packed=False):
    """A PDF from what each of its pages holds."""
    kids = " ".join(f"{3 + 2 * index} 0 R" for index in range(len(pages)))
    objects = [b"<< /Type /Catalog /Pages 2 0 R >>", f"<< /Type /Pages /Count {len(pages)} /Kids [{kids}] >>".encode()]
    for page in pages:
        stream = page if are_packed else zlib.compress(page)
        resources = b"/MediaBox [0 0 595 842] /Resources << /Font << %s >> >>" % _FONTS
        objects.append(b"<< /Type /Page /Parent 2 0 R %s /Contents %d 0 R >>" % (resources, len(objects) + 2))
        objects.append(b"<< /Length %d /Filter /FlateDecode >>\nstream\n%s\nendstream" % (len(stream), stream))
    body = bytearray(b"%PDF-1.4\n")
    table = bytearray(b"xref\n0 %d\n0000000000 65535 f \n" % (len(objects) + 1))
    for number, content in enumerate(objects, start=1):
        table += b"%010d 00000 n \n" % len(body)
        body += b"%d 0 obj\n%s\nendobj\n" % (number, content)
    trailer = b"trailer\n<< /Size %d /Root 1 0 R >>\nstartxref\n%d\n%%%%EOF\n" % (len(objects) + 1, len(body))
    return bytes(body + table + trailer)


def long_pdf(pages, lines=1):
    """Each line has about 85 characters, and 60 of them fill a page."""
    sentence = "the simulated supplier shall deliver the simulated goods on time."
    contents = []
    for page in range(1, pages + 1):
        contents.append(text_page(*(f"Page {page}, line {line}: {sentence}" for line in range(1, lines + 1))))
    return pdf_of(*contents)


def _packed(chunk, times):
    packer = zlib.compressobj()
    return b"".join(packer.compress(chunk) for _ in range(times)) + packer.flush()


def pdf_bomb(megabytes=1000):
    """One page that unpacks to this size."""
    return pdf_of(_packed(b" " * 2**20, megabytes), are_packed=True)


def with_parts(original, parts):
    """An Office file with parts replaced or added. Each is bytes, or a list of chunks."""
    stream = BytesIO()
    with ZipFile(BytesIO(original)) as source, ZipFile(stream, "w", ZIP_DEFLATED) as archive:
        kept = {name: source.read(name) for name in source.namelist()}
        for name, content in (kept | parts).items():
            with archive.open(name, "w") as part:
                part.writelines([content] if isinstance(content, bytes) else content)
    return stream.getvalue()


def zip_bomb(megabytes=101):
    """A Word file that unpacks to this size."""
    return with_parts(LETTER.read_bytes(), {"word/document.xml": [b" " * 2**20] * megabytes})


def pixel_bomb(side=20_000):
    """A sound black PNG of a few kilobytes."""

    def chunk(kind, content):
        return struct.pack(">I", len(content)) + kind + content + struct.pack(">I", zlib.crc32(kind + content))

    header = struct.pack(">IIBBBBB", side, side, 1, 0, 0, 0, 0)
    pixels = _packed(bytes(1 + (side + 7) // 8), side)
    return b"\x89PNG\r\n\x1a\n" + chunk(b"IHDR", header) + chunk(b"IDAT", pixels) + chunk(b"IEND", b"")


def saved(picture, file_format, **options):
    stream = BytesIO()
    picture.save(stream, file_format, **options)
    return stream.getvalue()


def picture_with_exif(file_format="JPEG"):
    """Stored on its side. Upright, it is 40 by 60, and red above blue. Its metadata holds PRIVATE_METADATA."""
    picture = Image.new("RGB", (60, 40), "blue")
    picture.paste("red", (0, 0, 30, 40))
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = 6
    exif[ExifTags.Base.Artist] = PRIVATE_METADATA
    exif[ExifTags.IFD.GPSInfo] = {ExifTags.GPS.GPSLatitudeRef: "N", ExifTags.GPS.GPSLatitude: (1.0, 2.0, 3.0)}
    private = PRIVATE_METADATA.encode()
    return saved(picture, file_format, exif=exif, xmp=private, comment=private) + private
