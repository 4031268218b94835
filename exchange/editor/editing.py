"""Changing one prompt, so that every answer and vote keeps the text that it was about."""

import hashlib
from collections.abc import Callable
from dataclasses import dataclass
from typing import Self

from django.db import transaction
from django.shortcuts import get_object_or_404
from django.utils import timezone

from accounts import audit
from accounts.models import Person
from exchange.editor.adding import refuse_duplicate
from exchange.editor.content import Content, check_text, plain_lines
from exchange.editor.locking import lock_to_change
from exchange.editor.retiring import set_retired
from exchange.editor.tagging import tag_prompts, topic_named
from exchange.editor.versions import newest_version
from jobs.refusals import Refusal
from studies.files.attaching import copy_files
from studies.models import Prompt, Study, name_key
from studies.revisions import update_dealable_prompts
from voting.tasks.erasure import has_copies

# A new version would outlive its author's deleting the task.
SHARED_TASK = "A member shared this task, so its text is theirs. You can retire or erase it."


@dataclass(frozen=True)
class Draft:
    """A prompt as it is, or as someone wants it."""

    content: Content
    topic: str = ""
    reference: str = ""
    is_retired: bool = False

    @classmethod
    def of(cls, prompt: Prompt) -> Self:
        topic = prompt.topic.name if prompt.topic else ""
        return cls(Content.of(prompt), topic, prompt.reference, is_retired=prompt.retired_at is not None)

    @property
    def stamp(self) -> str:
        """A form carries it, to show what its author had before them."""
        parts = (self.content.essence, name_key(self.topic), plain_lines(self.reference))
        return hashlib.sha256(ascii(parts).encode()).hexdigest()[:32]


class Overtaken(Refusal):
    def __init__(self, newest: Prompt) -> None:
        self.newest = newest
        super().__init__(f"This prompt has been edited meanwhile. The version in force is prompt {newest.pk}.")


@transaction.atomic
def edit_prompt(
    study: Study, prompt_id: int, change: Callable[[Draft], Draft], *, seen: str | None = None, by: Person
) -> Prompt:
    """Returns the version now in force. `seen` is the stamp of the draft that the change started from.

    Safe to repeat: a change that is in force already is never refused as overtaken.
    """
    lock_to_change(study)
    prompt = newest_version(get_object_or_404(study.prompts.shared(), pk=prompt_id))
    before = Draft.of(prompt)
    wanted = change(before)
    if (wanted.stamp, wanted.is_retired) == (before.stamp, before.is_retired):
        return prompt
    is_current = prompt.pk == prompt_id if seen is None else seen == before.stamp
    if not is_current:
        raise Overtaken(prompt)

    if wanted.content.essence != before.content.essence:
        prompt = _rewrite(prompt, wanted.content)
    if plain_lines(wanted.reference) != plain_lines(before.reference):
        check_text(wanted.reference, "The reference answer")
        prompt.reference = wanted.reference
        prompt.save(update_fields=["reference"])
    if wanted.stamp != before.stamp:
        audit.record("prompt edited", by=by, detail=f"prompt {prompt.pk} in {study.slug}")
    if wanted.is_retired != before.is_retired:
        set_retired(study, [prompt.pk], wanted.is_retired, by=by)
    if topic_named(study, wanted.topic) != prompt.topic:
        tag_prompts(study, [prompt.pk], wanted.topic)
    return Prompt.objects.get(pk=prompt.pk)


def needs_new_version(prompt: Prompt) -> bool:
    """An answer's row is there from before its first call. A prompt known only by its id has no text to keep."""
    return bool(prompt.turns) and (prompt.answers.exists() or prompt.votes.exists() or has_copies(prompt))


def _rewrite(prompt: Prompt, content: Content) -> Prompt:
    if prompt.author_id:
        raise Refusal(SHARED_TASK)
    content.check()
    is_another_text = content.digest != prompt.digest
    if is_another_text:
        refuse_duplicate(prompt.study, content)
    if needs_new_version(prompt):
        return _add_version(prompt, content)
    if is_another_text and prompt.batch_id and prompt.turns:
        _keep_imported_text(prompt)
    content.write_to(prompt)
    update_dealable_prompts(prompt.study_id, [prompt.pk])
    return prompt


def _add_version(old: Prompt, content: Content) -> Prompt:
    """The file's id and the import stay with the old one, whose text is the one that files and votes name."""
    new = Prompt(
        study=old.study, previous_version=old, topic=old.topic, reference=old.reference, retired_at=old.retired_at
    )
    content.write_to(new)
    old.retired_at = old.retired_at or timezone.now()
    old.save(update_fields=["retired_at"])
    update_dealable_prompts(old.study_id, [old.pk])
    return new


def _keep_imported_text(prompt: Prompt) -> None:
    """As an earlier version, or importing the same file again would bring it back. The caller saves `prompt`."""
    earlier = Prompt.objects.get(pk=prompt.pk)
    earlier.pk = None
    earlier.external_id = ""
    earlier.retired_at = timezone.now()
    earlier.save(force_insert=True)
    copy_files(prompt, earlier)
    prompt.previous_version = earlier
    prompt.batch = None  # Undoing the import must not take an admin's own words.
