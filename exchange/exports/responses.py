"""An export as an HTTP download."""

import codecs
from collections.abc import Iterable, Iterator
from itertools import chain

from django.http import StreamingHttpResponse
from django.utils.http import content_disposition_header

from exchange.exports.formats import Format
from jobs.connections import recycle_connection


def attachment(pieces: Iterable[bytes], name: str, format: Format, *, omission: str = "") -> StreamingHttpResponse:
    """What a file leaves out is told beside it, since a note inside would be imported as a row."""
    file_name = f"{name}-partial.{format}" if omission else f"{name}.{format}"
    headers = {
        "Content-Disposition": content_disposition_header(True, file_name),
        "Cache-Control": "private, no-store",
    }
    if omission:
        headers["Palate-Omitted"] = omission
    return StreamingHttpResponse(_sparing_the_pool(pieces), content_type=format.content_type, headers=headers)


def browser_attachment(
    pieces: Iterable[bytes], name: str, format: Format, *, omission: str = ""
) -> StreamingHttpResponse:
    """Without a byte-order mark, Excel garbles the accents in a CSV file."""
    if format is Format.CSV:
        pieces = chain([codecs.BOM_UTF8], pieces)
    return attachment(pieces, name, format, omission=omission)


def _sparing_the_pool(pieces: Iterable[bytes]) -> Iterator[bytes]:
    for piece in pieces:
        recycle_connection()  # A slow download must not hold a pooled connection.
        yield piece
