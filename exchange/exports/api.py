"""The API's routes for taking data out."""

from typing import Literal

from django.http import StreamingHttpResponse
from ninja import Router

from accounts.access import Request
from exchange.exports import catalogue
from exchange.exports.formats import Format
from exchange.exports.responses import attachment
from studies.access import get_study

router = Router(tags=["Exports"])


def _file_of(*formats: Format) -> dict[str, object]:
    content = {format.content_type: {"schema": {"type": "string", "format": "binary"}} for format in formats}
    return {"responses": {200: {"description": "The file", "content": content}}}


@router.get("/studies/{slug}/exports/{kind}", summary="Export a study's data", openapi_extra=_file_of(*Format))
def export(
    request: Request,
    slug: str,
    kind: catalogue.Kind,
    format: Format = Format.JSONL,
    source: Literal["people", "judges"] | None = None,
) -> StreamingHttpResponse:
    """Holds what you may see, and no private text. 422 if a workbook cannot hold it.

    Where the study withholds personal reports, the header `Palate-Omitted` says what is left out.
    """
    study = get_study(request.user, slug)
    pieces = catalogue.export(study, kind, format, reader=request.user, source=source or "")
    return attachment(pieces, f"{slug}-{kind}", format, omission=catalogue.omission(study, kind, source or ""))


@router.get("/me/export", summary="Export your own data", openapi_extra=_file_of(Format.JSONL))
def export_own_data(request: Request) -> StreamingHttpResponse:
    """Your profile, tasks and votes in every study, private text included."""
    return attachment(catalogue.export_own_data(request.user), "palate-my-data", Format.JSONL)
