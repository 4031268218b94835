"""An API route that takes JSON, or the same fields as a multipart form with `files`. Ninja allows only one."""

import json
from typing import Any, TypeVar

import pydantic
from django.core.exceptions import ValidationError
from django.core.files.uploadedfile import UploadedFile
from ninja import Schema, errors

from accounts.access import Request

S = TypeVar("S", bound=Schema)

_FILES = {"type": "array", "items": {"type": "string", "format": "binary"}}


def json_or_form(schema: type[Schema]) -> dict[str, Any]:
    """For the route's `openapi_extra`."""
    fields = schema.model_json_schema()
    with_files = fields | {"properties": fields["properties"] | {"files": _FILES}}
    content = {"application/json": {"schema": fields}, "multipart/form-data": {"schema": with_files}}
    return {"requestBody": {"required": True, "content": content}}


def read_body(request: Request, schema: type[S]) -> tuple[S, list[UploadedFile]]:
    """Its fields and its files. Faults are reported as Ninja reports them."""
    is_form = request.content_type == "multipart/form-data"
    fields = _form_fields(request) if is_form else _json_fields(request)
    if isinstance(fields, dict) and "files" in fields:
        raise ValidationError("Send each file as the field 'files' of a multipart form, as curl -F files=@FILE does.")
    try:
        body = schema.model_validate(fields)
    except pydantic.ValidationError as error:
        faults = [{"loc": ("body", "body", *fault["loc"]), "msg": fault["msg"]} for fault in error.errors()]
        raise errors.ValidationError(faults) from None
    return body, request.FILES.getlist("files") if is_form else []


def _form_fields(request: Request) -> dict[str, Any]:
    if stray := request.FILES.keys() - {"files"}:
        raise ValidationError(f"A file came as the field '{min(stray)[:50]}'. Send each as 'files'.")
    return request.POST.dict()


def _json_fields(request: Request) -> Any:
    try:
        return json.loads(request.body or "{}")
    except (ValueError, RecursionError):
        raise errors.HttpError(400, "Cannot parse request body") from None
