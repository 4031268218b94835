"""Giving a prompt its files, and taking them away."""

from collections.abc import Sequence
from uuid import uuid4

from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import QuerySet

from jobs.scrubbing import scrub_log
from studies.files.reading import limits
from studies.models import Attachment, Prompt

MOST_FILES = 10  # To a message.
MOST_PICTURES = 20  # In a conversation, all of which is sent with each message.
MOST_CHARACTERS = 2 * limits.CHARACTERS  # The same.

GONE = "One of the files is no longer there. Remove it, and attach it again."


def check_files(files: Sequence[Attachment]) -> None:
    """Whether these can go with one message."""
    check_count(len(files))
    for file in files:
        if file.state == Attachment.State.READING:
            raise ValidationError(f"{file.name} is still being read. Send the message when its text shows.")
        if file.state == Attachment.State.FAILED:
            raise ValidationError(file.note)
    characters = sum(len(file.text) for file in files)
    if characters > limits.CHARACTERS:
        raise ValidationError(
            f"These files have {characters:,} characters together, and the limit is {limits.CHARACTERS:,}."
        )


def check_count(count: int) -> None:
    if count > MOST_FILES:
        raise ValidationError(f"A message can have {MOST_FILES} files, and this one has {count:,}.")


def set_files(prompt: Prompt, turn: int, files: Sequence[Attachment]) -> None:
    """Make these the files of one turn of a saved prompt. Call it in a transaction.

    One that waited is moved, and another prompt's is copied, so that each prompt can be erased alone.
    """
    if not files and not prompt.has_files:
        return
    check_files(files)
    kept = [_attach(file, prompt, turn, position) for position, file in enumerate(files)]
    delete_files(prompt.files.filter(turn=turn).exclude(pk__in=[file.pk for file in kept]))
    _note_files(prompt)
    _check_conversation(prompt.attachments)


def copy_files(source: Prompt, target: Prompt) -> None:
    """All turns' files, to a saved prompt that has none."""
    if source.has_files:
        for file in source.attachments:
            _attach(file, target, file.turn, file.position)
        _note_files(target)


def drop_files(prompt: Prompt, *, after_turn: int = 0) -> None:
    """It does not trust `prompt.has_files`, which may have been read before a message was sent."""
    delete_files(Attachment.objects.filter(prompt=prompt, turn__gt=after_turn))
    _note_files(prompt)


def delete_files(files: QuerySet[Attachment]) -> None:
    deleted, _ = files.only("pk").delete()
    if deleted:
        transaction.on_commit(scrub_log, robust=True)


def _attach(given: Attachment, prompt: Prompt, turn: int, position: int) -> Attachment:
    file = Attachment.objects.select_for_update().filter(pk=given.pk).first()
    if not file:
        raise ValidationError(GONE)
    is_in_place = file.prompt_id == prompt.pk and file.turn == turn
    is_copy = file.prompt_id is not None and not is_in_place
    place = {"prompt": prompt, "study_id": prompt.study_id, "turn": turn, "position": position, "uploader": None}
    for field, value in place.items():
        setattr(file, field, value)
    if is_copy:
        file.pk = uuid4()
        file.save(force_insert=True)
    else:
        file.save(update_fields=list(place))
    return file


def _note_files(prompt: Prompt) -> None:
    media_types = list(Attachment.objects.filter(prompt=prompt).values_list("media_type", flat=True))
    prompt.has_files = bool(media_types)
    prompt.has_pictures = any(media_types)
    Prompt.objects.filter(pk=prompt.pk).update(has_files=prompt.has_files, has_pictures=prompt.has_pictures)
    vars(prompt).pop("attachments", None)  # The cached list.


def _check_conversation(files: Sequence[Attachment]) -> None:
    if sum(file.is_picture for file in files) > MOST_PICTURES:
        raise ValidationError(f"A conversation can have {MOST_PICTURES} pictures in all.")
    if sum(len(file.text) for file in files) > MOST_CHARACTERS:
        raise ValidationError(f"The files of a conversation can have {MOST_CHARACTERS:,} characters in all.")
