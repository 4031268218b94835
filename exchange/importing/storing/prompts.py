"""Matching a file's prompts with a study's, by id or by text."""

import json
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import Any

from django.db.models import QuerySet

from exchange.importing.storing.drafts import Named, PromptDraft
from exchange.importing.storing.files import documents_of, load_files
from exchange.prompt_ids import file_id
from exchange.readers.cells.calls import comparable_tools
from exchange.readers.cells.values import quote
from exchange.readers.problems import Notice
from exchange.readers.records import IdUse, PromptRow, VoteRow
from studies.models import Answer, Prompt, Topic
from voting.models import Vote

# Each takes how many prompts it is about, and the first of them.
_ERASED = "Prompts that were erased here ({count:,} in all, such as {first}) stay erased, and so do their answers."
_RETIRED = "Prompts that were retired or corrected here ({count:,} in all, such as {first}) stay out of play."
_IN_USE = "Prompts that the file marks as retired ({count:,} in all, such as {first}) stay in use here."
_PICTURES = (
    "Prompts with a picture ({count:,} in all, such as {first}) arrive retired, because the file has only its name. "
    "Their votes count. To put one in play, attach its picture in the editor."
)
_TOOLS = "Prompts that were answered here without tools ({count:,} in all, such as {first}) do not gain the file's."
_REFERENCE = "Prompts that have another reference here ({count:,} in all, such as {first}) keep it."


def erased_prompts(study_id: int) -> QuerySet[Prompt]:
    return Prompt.objects.filter(study=study_id).exclude(erased_at=None)


class PromptIndex:
    def __init__(self, study_id: int, warnings: list[Notice]) -> None:
        self._study_id = study_id
        self._warnings = warnings
        topics = {pk: Named(name, pk) for pk, name in Topic.objects.filter(study=study_id).values_list("pk", "name")}
        erased = erased_prompts(study_id).values_list("pk", "external_id")
        self.erased = {pk: PromptDraft(pk, external_id, is_erased=True) for pk, external_id in erased}
        self.stored = _stored_prompts(study_id, topics)
        self._by_id = {file_id(pk, prompt.external_id): prompt for pk, prompt in (self.stored | self.erased).items()}
        self._by_text: dict[str, list[PromptDraft]] = defaultdict(list)  # Whatever their tools.
        for prompt in sorted(self.stored.values(), key=lambda prompt: (prompt.is_retired, prompt.pk)):
            if prompt.turns:
                self._by_text[_text_digest(prompt) if prompt.tools else prompt.digest].append(prompt)
        self._topics = {topic.name.casefold(): topic for topic in topics.values()}
        self._id_in_file: dict[PromptDraft, str] = {}
        self._erased_rows: dict[PromptRow, PromptDraft] = {}
        self._found: dict[PromptRow, PromptDraft] = {}
        self._meant: dict[PromptRow, PromptDraft | None] = {}
        self._remarks: dict[str, dict[PromptDraft, PromptRow]] = defaultdict(dict)
        self.new: list[PromptDraft] = []
        self.changed: dict[PromptDraft, tuple[str, str]] = {}  # With the digest and reference that each had.
        self.new_topics: list[Named] = []

    def add(self, rows: Iterable[PromptRow]) -> None:
        """Rows with text go first, so that a row with only an id finds its prompt whatever the order of the files."""
        for row in dict.fromkeys(rows):
            means_none = row in self._meant and not self._meant[row]
            if row.turns or (row.prompt_id and not means_none):
                self._found[row] = self._merge(row)

    def mean(self, row: PromptRow, prompt: PromptDraft | None) -> None:
        """For a row with only an id, in place of the prompt that has the id as its own."""
        self._meant[row] = prompt

    def numbered(self, use: IdUse) -> PromptDraft | None:
        """The prompt to which a file gives an id. A file with an earlier version of a prompt means that prompt."""
        prompt = self._found.get(use.prompt)
        owner = self._by_id.get(use.prompt_id)
        if prompt and owner and (prompt in owner.versions() or owner in prompt.versions()):
            return owner
        return prompt

    def _with_id(self, row: PromptRow) -> PromptDraft | None:
        if not row.turns and row in self._meant:
            return self._meant[row]
        return self._by_id.get(row.prompt_id)

    def recognise_erased(self, votes: Sequence[VoteRow]) -> None:
        """Without its text or an id, an erased prompt is still known by its votes. Before any row is added."""
        if not self.erased or not votes:
            return
        on_erased = Vote.objects.filter(study=self._study_id, prompt__in=erased_prompts(self._study_id))
        prompt_of = dict(on_erased.values_list("key", "prompt"))
        for vote in votes:
            pk = prompt_of.get(vote.key) or prompt_of.get(vote.former_key)
            if vote.prompt and pk in self.erased and not self.find_stored(vote.prompt):
                self._erased_rows[vote.prompt] = self.erased[pk]

    def complete(self, rows: Iterable[PromptRow]) -> None:
        """From rows that give only an id, and so make no prompt."""
        known = {row: prompt for row in dict.fromkeys(rows) if (prompt := self._with_id(row))}
        self.add(row for row in known if row.reference)
        for row, prompt in known.items():
            if prompt.is_erased:
                self._remarks[_ERASED][prompt] = row
            elif prompt.pk and prompt.is_retired:
                self._remarks[_RETIRED][prompt] = row

    def warn(self) -> None:
        for sentence, rows in self._remarks.items():
            first = next(iter(rows.values()))
            name = quote(first.prompt_id or first.turns[0])
            self._warnings.append(Notice(sentence.format(count=len(rows), first=name)))

    def find(self, row: PromptRow | None) -> PromptDraft | None:
        if not row:
            return None
        return self._found.get(row) or self._with_id(row)

    def find_stored(self, row: PromptRow) -> PromptDraft | None:
        """Before any row is added."""
        given = _draft_of(row)
        prompt = self._by_id.get(row.prompt_id)
        if prompt and prompt.turns and _is_same_conversation(given, prompt):
            return prompt
        return self._match_text(given, _text_digest(given))

    def _merge(self, row: PromptRow) -> PromptDraft:
        given = _draft_of(row)
        digest = _text_digest(given)
        prompt = self._erased_rows.get(row) or self._match(row, given, digest)
        if prompt and prompt.is_erased:
            if row.turns:
                self._remarks[_ERASED][prompt] = row
            return prompt
        if not prompt:
            prompt = PromptDraft(is_retired=row.is_retired)
            self.new.append(prompt)
        elif prompt.pk and prompt.is_retired and row.turns and not (row.is_retired or _has_picture(row)):
            self._remarks[_RETIRED][prompt] = row
        elif prompt.pk and prompt.turns and row.is_retired and not prompt.is_retired:
            self._remarks[_IN_USE][prompt] = row
        before = _details(prompt)
        as_read = (prompt.digest, prompt.reference)
        if len(row.turns) > len(prompt.turns):
            self._take_text(prompt, row, given, digest)
        elif given.tools and not prompt.tools:
            self._take_tools(prompt, row, given)
        self._take_labels(prompt, row)
        if prompt.pk and before != _details(prompt):
            self.changed.setdefault(prompt, as_read)
        return prompt

    def _take_text(self, prompt: PromptDraft, row: PromptRow, given: PromptDraft, digest: str) -> None:
        had_turns = len(prompt.turns)
        if any(file.text is None and file.turn > had_turns for file in row.files):
            self._remarks[_PICTURES][prompt] = row
            prompt.is_retired = True
        if row.is_retired and not had_turns:
            prompt.is_retired = True
        prompt.turns = given.turns
        prompt.context = given.context
        prompt.tools = prompt.tools or given.tools
        prompt.files += tuple(file for file in given.files if file.turn > had_turns)
        prompt.digest = _digest(prompt) if prompt.tools or prompt.files else digest
        if not _has_picture(row):
            self._by_text[digest].append(prompt)

    def _take_tools(self, prompt: PromptDraft, row: PromptRow, given: PromptDraft) -> None:
        if prompt.pk in self._answered:
            self._remarks[_TOOLS][prompt] = row
        else:
            prompt.tools = given.tools
            prompt.digest = _digest(prompt)

    @cached_property
    def _answered(self) -> set[int]:
        return set(Answer.objects.filter(prompt__study=self._study_id).values_list("prompt", flat=True))

    def _take_labels(self, prompt: PromptDraft, row: PromptRow) -> None:
        if row.prompt_id:
            self._id_in_file.setdefault(prompt, row.prompt_id)
            if not prompt.external_id and row.prompt_id not in self._by_id:
                prompt.external_id = row.prompt_id
                self._by_id[row.prompt_id] = prompt
        if row.topic and not prompt.topic:
            prompt.topic = self._topic(row.topic)
        if not prompt.reference:
            prompt.reference = row.reference
        elif row.reference and row.reference.split() != prompt.reference.split():
            self._remarks[_REFERENCE][prompt] = row

    def _match(self, row: PromptRow, given: PromptDraft, digest: str) -> PromptDraft | None:
        if prompt := self._with_id(row):
            for version in prompt.versions():
                if version.is_erased or _is_same_conversation(given, version):
                    return version
            warning = f"The id '{row.prompt_id}' belongs to another prompt, so this one goes by its text."
            self._warnings.append(Notice(warning))
            return self._match_text(given, digest)
        if _has_picture(row):  # Its text does not say which picture it is about.
            arrived_before = (prompt for prompt in self._by_text.get(digest, ()) if prompt.is_retired)
            return None if row.prompt_id else next(arrived_before, None)
        prompt = self._match_text(given, digest)
        # One text under two ids in the same import is meant as two prompts.
        is_twin = prompt and row.prompt_id and self._id_in_file.get(prompt, row.prompt_id) != row.prompt_id
        return None if is_twin else prompt

    def _match_text(self, given: PromptDraft, digest: str) -> PromptDraft | None:
        """One with the same tools; failing that, one that has none, or the only one if the row names none."""
        alike = self._by_text.get(digest)
        if not alike:
            return None
        tools = comparable_tools(given.tools)
        same = [prompt for prompt in alike if comparable_tools(prompt.tools) == tools]
        if same:
            return same[0]
        if tools:
            return next((prompt for prompt in alike if prompt.pk and not prompt.tools), None)
        return alike[0] if len(alike) == 1 else None

    def _topic(self, name: str) -> Named:
        key = name.casefold()
        if key not in self._topics:
            self._topics[key] = Named(name)
            self.new_topics.append(self._topics[key])
        return self._topics[key]


def _stored_prompts(study_id: int, topics: dict[int, Named]) -> dict[int, PromptDraft]:
    names = ("pk", "external_id", "turns", "context", "digest", "topic", "tools", "reference", "retired_at")
    rows = Prompt.objects.filter(study=study_id).shared().order_by("pk")
    stored: dict[int, PromptDraft] = {}
    for row in rows.values_list(*names, named=True).iterator():
        stored[row.pk] = PromptDraft(
            pk=row.pk,
            external_id=row.external_id,
            turns=row.turns,
            context=row.context,
            digest=row.digest,
            topic=topics.get(row.topic),
            tools=json.dumps(row.tools, ensure_ascii=False) if row.tools else "",
            reference=row.reference,
            is_retired=row.retired_at is not None,
        )
    for pk, previous in rows.exclude(previous_version=None).values_list("pk", "previous_version"):
        if previous and pk in stored:
            stored[pk].previous = stored.get(previous)
    load_files(study_id, stored)
    return stored


def _draft_of(row: PromptRow) -> PromptDraft:
    """What the row says that a model is given."""
    context: list[dict[str, Any]] = [{"role": role, "content": content} for role, content in row.context]
    for message, calls in zip(context, row.context_calls, strict=False):
        if calls:
            message["tool_calls"] = [call.to_stored() for call in calls]
    files = tuple(documents_of(row.files)) if row.files else ()
    return PromptDraft(turns=list(row.turns), context=context, tools=row.tools, files=files)


def _has_picture(row: PromptRow) -> bool:
    return any(file.text is None for file in row.files)


def _details(prompt: PromptDraft) -> tuple[object, ...]:
    return prompt.external_id, prompt.digest, prompt.topic, prompt.reference


def _digest(prompt: PromptDraft) -> str:
    files = [file.digest for file in prompt.files]
    return Prompt.digest_of(prompt.turns, prompt.context, tools=json.loads(prompt.tools or "[]"), files=files)


def _text_digest(prompt: PromptDraft) -> str:
    return Prompt.digest_of(prompt.turns, prompt.context, files=[file.digest for file in prompt.files])


def _is_same_conversation(given: PromptDraft, prompt: PromptDraft) -> bool:
    """In the turns that both have. A row that gives the id need not repeat the tools or files."""
    shared = min(len(given.turns), len(prompt.turns))
    if not shared:
        return True
    if Prompt.digest_of(given.turns[:shared], given.context) != Prompt.digest_of(prompt.turns[:shared], prompt.context):
        return False
    if given.tools and prompt.tools and comparable_tools(given.tools) != comparable_tools(prompt.tools):
        return False
    return not given.files or _documents_up_to(shared, given) == _documents_up_to(shared, prompt)


def _documents_up_to(turn: int, prompt: PromptDraft) -> list[str]:
    return [file.digest for file in prompt.files if file.turn <= turn and not file.is_picture]
