import hashlib
import json
import random
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any

from django.db import models
from django.db.models import Q
from django.utils import timezone

from accounts.models import Group, Person
from providers.conversations import Conversation, Message, TextPart
from studies.models.contestants import Contestant
from studies.models.files import Attachment
from studies.models.study import Batch, Study


class Topic(models.Model):
    study = models.ForeignKey(Study, models.CASCADE, related_name="topics")
    name = models.CharField(max_length=200)
    discovered = models.BooleanField(default=False)  # By Palate, rather than labelled in a file.
    groups = models.ManyToManyField(Group, blank=True, related_name="topics")  # Those that an admin has given it to.

    class Meta:
        ordering = ["name"]
        constraints = [models.UniqueConstraint(fields=["study", "name"], name="one_topic_per_name")]

    def __str__(self) -> str:
        return self.name


def random_place() -> float:
    return random.random()


class PromptQuerySet(models.QuerySet["Prompt"]):
    def shared(self) -> "PromptQuerySet":
        """The prompt set, with its retired prompts and earlier versions."""
        return self.filter(is_private=False, erased_at=None)

    def in_play(self) -> "PromptQuerySet":
        return self.shared().filter(retired_at=None)


class Prompt(models.Model):
    """One or more user turns. From a prompt set, or a person's own task, which is private unless they share it."""

    study = models.ForeignKey(Study, models.CASCADE, related_name="prompts")
    external_id = models.CharField(max_length=200, blank=True)  # The `prompt_id` of files.
    context = models.JSONField(default=list)  # Messages before the first turn: role, content and any tool_calls.
    turns = models.JSONField(default=list)  # Empty once erased, or if a vote file gave only an id.
    tools = models.JSONField(default=list)  # As providers.tools.read_tools gives them.
    reference = models.TextField(blank=True)  # A good answer, for voters and judges. No contestant sees it.
    # Kept by studies.files.attaching, so that a prompt without files costs no query for them.
    has_files = models.BooleanField(default=False)
    has_pictures = models.BooleanField(default=False)
    digest = models.CharField(max_length=32, blank=True)  # Of the text, to recognise it in files. Never if private.
    topic = models.ForeignKey(Topic, models.SET_NULL, null=True, related_name="prompts")
    author = models.ForeignKey(Person, models.PROTECT, null=True, related_name="tasks")
    is_private = models.BooleanField(default=False)
    erased_at = models.DateTimeField(null=True)
    retired_at = models.DateTimeField(null=True)  # It is no longer dealt or answered. Its votes still count.
    previous_version = models.ForeignKey("self", models.SET_NULL, null=True, related_name="later_versions")
    batch = models.ForeignKey(Batch, models.SET_NULL, null=True, related_name="prompts")
    created_at = models.DateTimeField(default=timezone.now)
    is_dealable = models.BooleanField(default=False)  # Kept by studies.revisions.update_dealable_prompts.
    place = models.FloatField(default=random_place)  # Lets an index find a random prompt.

    objects = PromptQuerySet.as_manager()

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

    @cached_property
    def attachments(self) -> list[Attachment]:
        """Its files in order. A picture's bytes are read only when they are used."""
        return list(self.files.defer("content")) if self.has_files else []

    @property
    def is_in_play(self) -> bool:
        """As `PromptQuerySet.in_play`."""
        return not (self.is_private or self.erased_at or self.retired_at)

    @property
    def opening(self) -> str:
        """What stands for it in a list: its first message, or that message's files if nothing was typed."""
        typed = self.turns[0] if self.turns else ""
        return typed or ", ".join(file.name for file in self.files_of(1))

    def files_of(self, turn: int) -> list[Attachment]:
        return [file for file in self.attachments if file.turn == turn]

    def conversation(
        self, turns: int, replies: Sequence[str | Message] = (), *, with_pictures: bool = False
    ) -> Conversation:
        """The context and the first so many turns, each with its documents, and the replies that are given."""
        return Conversation.from_stored(self.context, self.questions(turns, with_pictures), replies, tools=self.tools)

    def questions(self, turns: int, with_pictures: bool = False) -> list[Message]:
        questions = []
        for turn, typed in enumerate(self.turns[:turns], start=1):
            files = [file.as_part() for file in self.files_of(turn) if with_pictures or not file.is_picture]
            words = [TextPart(typed)] if typed else []
            questions.append(Message("user", (*words, *files)))
        return questions

    def suits(self, contestant: Contestant) -> bool:
        """A model that cannot take a prompt is never asked, so that is no failure or loss."""
        return contestant.accepts_images or not self.has_pictures

    def current_digest(self) -> str:
        files = [file.digest for file in self.attachments]
        return self.digest_of(self.turns, self.context, tools=self.tools, files=files)

    @staticmethod
    def digest_of(
        turns: Sequence[str],
        context: Sequence[Mapping[str, Any]] = (),
        *,
        tools: Sequence[Mapping[str, Any]] = (),
        files: Sequence[str] = (),
    ) -> str:
        """Of all that a model is given. `files` holds their digests, in order."""
        if not turns:
            return ""
        messages = Conversation.from_stored(context).messages
        earlier = [f"{message.role}: {message.spelled_out}" for message in messages]
        texts = [" ".join(text.split()) for text in (*earlier, *turns)]
        extras = [[list(tools), list(files)]] if tools or files else []  # Without them, as version 1 stored it.
        canonical = json.dumps([len(context), *texts, *extras], sort_keys=True)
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
    tool_calls = models.JSONField(null=True)  # Of providers.tools.ToolCall. A default would rewrite the whole table.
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

    @property
    def message(self) -> Message:
        return Message.from_stored("assistant", self.text, self.tool_calls)
