import uuid

from django.db import models
from django.utils import timezone

from accounts.models import Person
from studies.models import Prompt, Study


class SharedId(models.Model):
    """An id that a file gave to a prompt. Kept only for files that use some of another's ids for other prompts."""

    prompt = models.ForeignKey(Prompt, models.CASCADE, related_name="shared_ids")
    external_id = models.CharField(max_length=200)
    file = models.TextField()

    def __str__(self) -> str:
        return f"An id of prompt {self.prompt_id}"


class Upload(models.Model):
    """Files on their way into a study. They wait in the database, since workers may share no disk with the web."""

    class State(models.TextChoices):
        READING = "reading"
        READY = "ready"
        FAILED = "failed"
        IMPORTING = "importing"
        DONE = "done"

    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    study = models.ForeignKey(Study, models.CASCADE, related_name="uploads")
    created_by = models.ForeignKey(Person, models.PROTECT, related_name="+")
    created_at = models.DateTimeField(default=timezone.now)
    names = models.JSONField()  # Of its files, each different.
    is_large = models.BooleanField(default=False)  # Too much to read while a request waits.
    settings = models.JSONField(default=dict)  # The fields of readers.Options.
    state = models.CharField(max_length=10, choices=State, default=State.READING)
    report = models.JSONField(default=dict)  # See uploads.previews.

    def __str__(self) -> str:
        return ", ".join(self.names)

    @property
    def is_busy(self) -> bool:
        return self.state in (self.State.READING, self.State.IMPORTING)


class Chunk(models.Model):
    """A piece of an uploaded file. Pieces are in the order of their ids."""

    upload = models.ForeignKey(Upload, models.CASCADE, related_name="chunks")
    file = models.PositiveSmallIntegerField()  # Its place in the upload's names.
    content = models.BinaryField()

    def __str__(self) -> str:
        return f"Chunk {self.pk} of upload {self.upload_id}"


class PromptIdSecret(models.Model):
    """The secret key that exported prompt ids are made from, once a restore has moved the data to another one."""

    encrypted_secret = models.TextField()

    def __str__(self) -> str:
        return "The secret of prompt ids"
