"""Matching a file's prompts with a study's, by id or by text."""

from collections.abc import Iterable

from exchange.importing.storing.drafts import Named, PromptDraft
from exchange.prompt_ids import file_id
from exchange.readers.problems import Notice
from exchange.readers.records import PromptRow
from studies.models import Prompt, Topic


class PromptIndex:
    def __init__(self, study_id: int, warnings: list[Notice]) -> None:
        self._warnings = warnings
        topics = {pk: Named(name, pk) for pk, name in Topic.objects.filter(study=study_id).values_list("pk", "name")}
        rows = Prompt.objects.filter(study=study_id, is_private=False, erased_at=None).order_by("-pk")
        fields = rows.values_list("pk", "external_id", "turns", "context", "digest", "topic")
        self.stored: dict[int, PromptDraft] = {}
        for pk, external_id, turns, context, digest, topic in fields.iterator():
            self.stored[pk] = PromptDraft(pk, external_id, turns, context, digest, topics.get(topic))
        self._by_id = {file_id(pk, prompt.external_id): prompt for pk, prompt in self.stored.items()}
        self._by_text = {prompt.digest: prompt for prompt in self.stored.values() if prompt.digest}
        self._topics = {topic.name.casefold(): topic for topic in topics.values()}
        self._id_in_file: dict[PromptDraft, str] = {}
        self._found: dict[PromptRow, PromptDraft] = {}
        self.new: list[PromptDraft] = []
        self.changed: set[PromptDraft] = set()
        self.new_topics: list[Named] = []

    def add(self, rows: Iterable[PromptRow]) -> None:
        # Rows with text go first, so that a row with only an id finds its prompt whatever the order of the files.
        for row in sorted(dict.fromkeys(rows), key=lambda row: not row.turns):
            if row.turns or row.prompt_id:
                self._found[row] = self._merge(row)

    def find(self, row: PromptRow | None) -> PromptDraft | None:
        if not row:
            return None
        return self._found.get(row) or self._by_id.get(row.prompt_id)

    def _merge(self, row: PromptRow) -> PromptDraft:
        context = [{"role": role, "content": content} for role, content in row.context]
        digest = Prompt.digest_of(row.turns, context)
        prompt = self._match(row, context, digest)
        if not prompt:
            prompt = PromptDraft()
            self.new.append(prompt)
        before = (prompt.external_id, prompt.digest, prompt.topic)
        if len(row.turns) > len(prompt.turns):
            prompt.turns = list(row.turns)
            prompt.context = context
            prompt.digest = digest
            self._by_text.setdefault(digest, prompt)
        if row.prompt_id:
            self._id_in_file.setdefault(prompt, row.prompt_id)
            if not prompt.external_id and row.prompt_id not in self._by_id:
                prompt.external_id = row.prompt_id
                self._by_id[row.prompt_id] = prompt
        if row.topic and not prompt.topic:
            prompt.topic = self._topic(row.topic)
        if prompt.pk and before != (prompt.external_id, prompt.digest, prompt.topic):
            self.changed.add(prompt)
        return prompt

    def _match(self, row: PromptRow, context: list[dict[str, str]], digest: str) -> PromptDraft | None:
        if prompt := self._by_id.get(row.prompt_id):
            shared = min(len(row.turns), len(prompt.turns))
            start_in_file = Prompt.digest_of(row.turns[:shared], context)
            start_in_study = Prompt.digest_of(prompt.turns[:shared], prompt.context)
            if start_in_file == start_in_study:
                return prompt
            warning = f"The id '{row.prompt_id}' belongs to another prompt, so this one goes by its text."
            self._warnings.append(Notice(warning))
            return self._by_text.get(digest)
        prompt = self._by_text.get(digest)
        # One text under two ids in the same import is meant as two prompts.
        is_twin = prompt and row.prompt_id and self._id_in_file.get(prompt, row.prompt_id) != row.prompt_id
        return None if is_twin else prompt

    def _topic(self, name: str) -> Named:
        key = name.casefold()
        if key not in self._topics:
            self._topics[key] = Named(name)
            self.new_topics.append(self._topics[key])
        return self._topics[key]
