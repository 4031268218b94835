"""Who may read a file: whoever may read its prompt, and until it is sent, its uploader."""

from collections.abc import Sequence
from uuid import UUID

from django.core.exceptions import ValidationError
from django.http import Http404

from accounts.models import Person
from studies.access import studies_visible
from studies.files.attaching import GONE, check_count
from studies.models import Attachment


def get_file(person: Person, file_id: UUID) -> Attachment:
    """The refusal is the same whether or not the file exists."""
    files = Attachment.objects.select_related("prompt").defer("content", "prompt__turns", "prompt__context")
    file = files.filter(pk=file_id, study__deleted_at=None).first()
    if not file or not _may_read(person, file):
        raise Http404("There is no such file.")
    return file


def find_files(person: Person, ids: Sequence[str]) -> list[Attachment]:
    """Those that a form names, in its order."""
    ids = list(dict.fromkeys(ids))
    check_count(len(ids))
    try:
        return [get_file(person, UUID(file_id)) for file_id in ids]
    except (Http404, ValueError):
        raise ValidationError(GONE) from None


def _may_read(person: Person, file: Attachment) -> bool:
    if not file.prompt:
        return file.uploader_id == person.pk
    if file.prompt.is_private:
        return file.prompt.author_id == person.pk
    return studies_visible(person).filter(pk=file.study_id).exists()
