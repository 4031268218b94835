import hashlib
import json
import random
from collections.abc import Sequence

from django.db import models
from django.db.models import Q
from django.utils import timezone

from accounts.models import Person
from providers.conversations import Conversation
from studies.models.contestants import Contestant
from studies.models.study import Batch, Study


class Topic(models.Model):
    study = models.ForeignKey(Study, models.CASCADE, related_name="topics")
    name = models.CharField(max_length=200)
    discovered = models.BooleanField(default=False)  # By Palate, rather than labelled in a file.

    class Meta:
        ordering = ["name"]
        constraints = [models.UniqueConstraint(fields=["study", "name"], name="one_topic_per_name")]

    def __str__(self) -> str:
        return self.name


def random_place() -> float:
    return random.random()


class Prompt(models.Model):
    """One or more user turns. From a prompt set, or a person's own task, which is private unless they share it."""

    study = models.ForeignKey(Study, models.CASCADE, related_name="prompts")
    external_id = models.CharField(max_length=200, blank=True)  # The `prompt_id` of files.
    context = models.JSONField(default=list)  # {"role", "content"} messages before the first turn.
    turns = models.JSONField(default=list)  # Empty once erased, or if a vote file gave only an id.
    digest = models.CharField(max_length=32, blank=True)  # Of the text, to recognise it in files. Never if private.
    topic = models.ForeignKey(Topic, models.SET_NULL, null=True, related_name="prompts")
    author = models.ForeignKey(Person, models.PROTECT, null=True, related_name="tasks")
    is_private = models.BooleanField(default=False)
    erased_at = models.DateTimeField(null=True)
    batch = models.ForeignKey(Batch, models.SET_NULL, null=True, related_name="prompts")
    created_at = models.DateTimeField(default=timezone.now)
    is_dealable = models.BooleanField(default=False)  # Kept by studies.revisions.update_dealable_prompts.
    place = models.FloatField(default=random_place)  # Lets an index find a random prompt.

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["study", "external_id"], condition=~Q(external_id=""), name="one_prompt_per_id"
            ),
            models.CheckConstraint(
                condition=Q(is_private=False) | Q(is_dealable=False, author__isnull=False),
                name="private_prompts_are_never_dealt",
            ),
        ]
        indexes = [
            models.Index(fields=["study", "place"], condition=Q(is_dealable=True), name="dealable_prompts"),
            models.Index(fields=["study", "digest"]),
        ]

    def __str__(self) -> str:
        return f"Prompt {self.pk}"  # Never the text: this may reach a log.

    def conversation(self, turns: int, replies: Sequence[str] = ()) -> Conversation:
        """The context and the first so many turns, with the replies that are given."""
        return Conversation.from_stored(self.context, self.turns[:turns], replies)

    @staticmethod
    def digest_of(turns: Sequence[str], context: Sequence[dict[str, str]] = ()) -> str:
        if not turns:
            return ""
        earlier = [f"{message['role']}: {message['content']}" for message in context]
        texts = [" ".join(text.split()) for text in (*earlier, *turns)]
        canonical = json.dumps([len(context), *texts])
        return hashlib.sha256(canonical.encode()).hexdigest()[:32]


class Status(models.TextChoices):
    PENDING = "pending"
    COMPLETE = "complete"
    TRUNCATED = "truncated"
    REFUSED = "refused"
    EMPTY = "empty"
    FILTERED = "filtered"
    FAILED = "failed"
    CANCELLED = "cancelled"


# A cut-off answer or a refusal is what the model really gives; the rest say nothing about it.
USABLE_STATUSES = (Status.COMPLETE, Status.TRUNCATED, Status.REFUSED)


class Answer(models.Model):
    """One contestant's side of a prompt: a reply for each user turn. Generated once, voted on many times."""

    prompt = models.ForeignKey(Prompt, models.CASCADE, related_name="answers")
    contestant = models.ForeignKey(Contestant, models.RESTRICT, related_name="answers")
    # Both sum up the replies, through studies.answers.summarise.
    status = models.CharField(max_length=10, choices=Status, default=Status.PENDING)
    usable_turns = models.PositiveSmallIntegerField(default=0)
    batch = models.ForeignKey(Batch, models.SET_NULL, null=True, related_name="answers")
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["prompt", "contestant"], name="one_answer_per_contestant")]

    def __str__(self) -> str:
        return f"Answer {self.pk}"


class Reply(models.Model):
    answer = models.ForeignKey(Answer, models.CASCADE, related_name="replies", db_index=False)
    turn = models.PositiveSmallIntegerField()  # From 1.
    status = models.CharField(max_length=10, choices=Status, default=Status.PENDING)
    text = models.TextField(blank=True)
    reasoning = models.TextField(blank=True)
    error = models.TextField(blank=True)
    served_model = models.CharField(max_length=200, blank=True)
    input_tokens = models.PositiveIntegerField(null=True)
    output_tokens = models.PositiveIntegerField(null=True)
    latency_ms = models.PositiveIntegerField(null=True)
    cost = models.FloatField(null=True)  # US dollars. None is unknown, not free.
    # The fields of studies.style.Style. They outlive the text.
    length = models.PositiveIntegerField(default=0)
    headings = models.PositiveIntegerField(default=0)
    lists = models.PositiveIntegerField(default=0)
    bold = models.PositiveIntegerField(default=0)
    code = models.PositiveIntegerField(default=0)

    class Meta:
        ordering = ["turn"]
        verbose_name_plural = "replies"
        constraints = [models.UniqueConstraint(fields=["answer", "turn"], name="one_reply_per_turn")]

    def __str__(self) -> str:
        return f"Reply {self.turn} of answer {self.answer_id}"
