"""The API's route for a file, and what other routes say of one."""

from uuid import UUID

from django.http import HttpResponse
from ninja import Field, Router, Schema

from accounts.access import Request
from studies.files.access import get_file
from studies.files.views import file_response

router = Router(tags=["Files"])


class FileOut(Schema):
    id: UUID = Field(description="For GET /files/{id}.")
    name: str
    is_picture: bool
    extent: str = Field(description="Such as '12 pages'.")
    note: str = Field(description="What its text may lack, or have wrong.")


@router.get("/files/{uuid:file_id}", summary="A file as the models get it: a document's text, or a picture")
def read_file(request: Request, file_id: UUID) -> HttpResponse:
    return file_response(get_file(request.user, file_id))
