import uuid

from django.db import models
from django.db.models import Q
from django.urls import reverse
from django.utils import timezone

from accounts.models import Person
from providers.conversations import PicturePart, TextPart, document_part


class Attachment(models.Model):
    """A file as the models get it: a document's text, or a re-encoded picture. What was uploaded is not kept.

    It lives in the database, since hosts may share no disk.
    """

    class State(models.TextChoices):
        READING = "reading"
        READY = "ready"
        FAILED = "failed"

    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    # It waits with its uploader until it is sent, and then belongs to its prompt alone.
    uploader = models.ForeignKey(Person, models.PROTECT, null=True, related_name="+")
    study = models.ForeignKey("studies.Study", models.CASCADE, related_name="+")
    prompt = models.ForeignKey("studies.Prompt", models.CASCADE, null=True, related_name="files")
    turn = models.PositiveSmallIntegerField(default=1)
    position = models.PositiveSmallIntegerField(default=0)
    name = models.CharField(max_length=200)
    state = models.CharField(max_length=10, choices=State, default=State.READING)
    media_type = models.CharField(max_length=20, blank=True)  # A picture's. Empty for a document.
    extent = models.CharField(max_length=60, blank=True)  # Such as "12 pages".
    note = models.TextField(blank=True)  # Why it failed, or what its text may lack.
    digest = models.CharField(max_length=32, blank=True)  # Of what the models get.
    created_at = models.DateTimeField(default=timezone.now)
    text = models.TextField(blank=True)
    content = models.BinaryField(default=b"")  # The upload while it is read; afterwards a picture, or nothing.

    class Meta:
        ordering = ["turn", "position", "created_at"]
        constraints = [
            models.CheckConstraint(
                condition=Q(prompt=None, uploader__isnull=False) | Q(prompt__isnull=False, state="ready"),
                name="file_waits_or_is_ready",
            )
        ]

    def __str__(self) -> str:
        return f"File {self.pk}"  # Never the name: this may reach a log.

    def get_absolute_url(self) -> str:
        return reverse("file", args=[self.pk])

    @property
    def is_picture(self) -> bool:
        return bool(self.media_type)

    def as_part(self) -> TextPart | PicturePart:
        if self.is_picture:
            return PicturePart(self.media_type, bytes(self.content))
        return document_part(self.name, self.text)
