"""The documents that a file of prompts brings along."""

from collections.abc import Iterable, Sequence
from itertools import groupby

from django.core.exceptions import ValidationError

from exchange.importing.storing.drafts import PromptDraft
from exchange.readers.problems import ReadError
from exchange.readers.records import FileRow
from studies.files.attaching import MOST_CHARACTERS, check_files
from studies.files.reading.results import ReadFile
from studies.files.staging import fill_in, tidy_name
from studies.models import Attachment


def documents_of(files: Sequence[FileRow]) -> list[Attachment]:
    """Unsaved, and within the limits that hold for files which a person attaches."""
    documents = []
    for turn, of_turn in groupby(files, key=lambda file: file.turn):
        written = [file for file in of_turn if file.text is not None]
        attached = [_document(file, turn, position) for position, file in enumerate(written)]
        try:
            check_files(attached)
        except ValidationError as error:
            raise ReadError(f"The prompt with the file {attached[0].name}: {error.message}") from None
        documents += attached
    if sum(len(document.text) for document in documents) > MOST_CHARACTERS:
        raise ReadError(
            f"The prompt with the file {documents[0].name}: "
            f"its files have more than {MOST_CHARACTERS:,} characters, which is the limit."
        )
    return documents


def _document(file: FileRow, turn: int, position: int) -> Attachment:
    document = Attachment(name=tidy_name(file.name), turn=turn, position=position)
    fill_in(document, ReadFile(file.text or "", extent=file.extent, note=file.note))
    return document


def load_files(study_id: int, prompts: dict[int, PromptDraft]) -> None:
    """Only what tells one from another."""
    stored = Attachment.objects.filter(study=study_id, prompt__is_private=False)
    for file in stored.only("prompt", "turn", "digest", "media_type"):
        if file.prompt_id in prompts:
            prompts[file.prompt_id].files += (file,)


def write_documents(study_id: int, prompts: Iterable[PromptDraft]) -> None:
    new = []
    for prompt in prompts:
        for file in prompt.files:
            if file.prompt_id is None:
                file.prompt_id = prompt.pk
                file.study_id = study_id
                new.append(file)
    Attachment.objects.bulk_create(new, batch_size=20)
