"""Which prompt an id means. Files often number from 1, so one id can mean another prompt in each."""

from collections.abc import Iterable, Sequence
from itertools import count
from pathlib import PurePath
from typing import NamedTuple

from exchange.importing.storing.drafts import PromptDraft
from exchange.importing.storing.prompts import PromptIndex
from exchange.models import SharedId
from exchange.readers.cells.values import quote
from exchange.readers.problems import Code, Notice, ReadError
from exchange.readers.records import IdUse, PromptRow
from studies.models import Prompt

MOST_OFFERED = 50
_WITHOUT_IMPORT = "Added here"
Numbering = dict[str, PromptDraft]  # One file's prompts, by id.


class Offer(NamedTuple):
    """A file whose prompts may be meant, with one of them to know it by."""

    name: str
    prompt_id: str
    prompt: str

    def __str__(self) -> str:
        return f"“{self.name}”, where {self.prompt_id} is {self.prompt}"


class NewId(NamedTuple):
    file: str
    prompt_id: str
    prompt: PromptDraft


class IdsShared(ReadError):
    def __init__(self, cause: str, offers: list[Offer]) -> None:
        files = "; ".join(map(str, offers))
        super().__init__(f"{cause} There is a choice of files ({files}).", Code.IDS_SHARED)
        self.offers = offers


class Numberings:
    """Those of the study's files and of the import's. Make it once `prompts` has every row with a text."""

    def __init__(self, study_id: int, prompts: PromptIndex, uses: Sequence[IdUse], warnings: list[Notice]) -> None:
        self._prompts = prompts
        self._warnings = warnings
        self._by_file: dict[str, Numbering] = {}
        self._meanings: dict[str, set[PromptDraft]] = {}
        self.offers: list[Offer] = []  # Empty unless a row names a prompt by a shared id alone.
        self._load(study_id)
        added = self._add_files(uses)
        contested = {new.file for new in added if self._is_shared(new.prompt_id)}
        self.new = [new for new in added if new.file in contested]  # Any other id is the prompt's own.

    def settle(self, places: dict[PromptRow, str]) -> None:
        """Tell `prompts` what each row that has only an id means. `places` says where each first stands."""
        in_doubt = [row for row in places if self._is_shared(row.prompt_id)]
        self.offers = self._offers_for(in_doubt)
        for row in in_doubt:
            if not row.ids_of:
                cause = f"{places[row]}: the id {row.prompt_id} belongs to several different prompts."
                raise IdsShared(cause, self.offers)
        taken = {name: self._ids_of_rivals(name) for name in {row.ids_of for row in places}}
        for row, where in places.items():
            chosen = self._chosen(row.ids_of)
            if row.prompt_id in chosen:
                self._prompts.mean(row, chosen[row.prompt_id])
            elif row.prompt_id in taken[row.ids_of]:
                self._prompts.mean(row, None)
                self._warnings.append(Notice(f"{where}: “{row.ids_of}” has no prompt with the id {row.prompt_id}."))
            elif self._is_shared(row.prompt_id):
                cause = f"{where}: no file of prompts called “{row.ids_of}” has the id {row.prompt_id}."
                raise IdsShared(cause, self.offers)
            elif row.prompt_id in self._meanings:
                self._prompts.mean(row, *self._meanings[row.prompt_id])

    def _is_shared(self, prompt_id: str) -> bool:
        return len(self._meanings.get(prompt_id, ())) > 1

    def _chosen(self, name: str) -> Numbering:
        """A command may well be given the file's path."""
        return self._by_file.get(name) or self._by_file.get(PurePath(name).name, {})

    def _ids_of_rivals(self, name: str) -> set[str]:
        """Whoever chose one file did not mean those that number otherwise, even where only they have an id."""
        chosen = self._chosen(name)
        ids: set[str] = set()
        for numbering in self._by_file.values():
            if _disagree(chosen, numbering):
                ids.update(numbering)
        return ids

    def _offers_for(self, rows: list[PromptRow]) -> list[Offer]:
        """The newest files, since theirs are the likeliest to be meant."""
        ids = dict.fromkeys(row.prompt_id for row in rows)
        offers = []
        for name, numbering in self._by_file.items():
            if prompt_id := next((each for each in ids if each in numbering), None):
                turns = numbering[prompt_id].turns
                offers.append(Offer(name, prompt_id, quote(turns[0]) if turns else "an erased prompt"))
        return offers[-MOST_OFFERED:]

    def _load(self, study_id: int) -> None:
        """An id that was never shared is not recorded, and goes by the name of its prompt's import."""
        stored = self._prompts.stored | self._prompts.erased
        shared = SharedId.objects.filter(prompt__study=study_id).order_by("pk")
        recorded = list(shared.values_list("file", "external_id", "prompt"))
        on_record = {(prompt_id, pk) for _, prompt_id, pk in recorded}
        with_id = Prompt.objects.filter(study=study_id).exclude(external_id="").exclude(digest="", erased_at=None)
        own = with_id.order_by("pk").values_list("batch__name", "external_id", "pk")
        unrecorded = [(name, prompt_id, pk) for name, prompt_id, pk in own if (prompt_id, pk) not in on_record]
        for name, prompt_id, pk in unrecorded + recorded:
            if pk in stored:
                self._place(name or _WITHOUT_IMPORT, {prompt_id: stored[pk]})

    def _add_files(self, uses: Sequence[IdUse]) -> list[NewId]:
        added = []
        for file, numbering in self._numberings_in(uses):
            if not any(_is_part_of(numbering, known) for known in self._by_file.values()):
                name = self._place(file, numbering)
                added += [NewId(name, prompt_id, prompt) for prompt_id, prompt in numbering.items()]
        return added

    def _numberings_in(self, uses: Sequence[IdUse]) -> Iterable[tuple[str, Numbering]]:
        """A file that gives an id twice has several, as when two were joined."""
        by_file: dict[str, list[Numbering]] = {}
        meanings: dict[tuple[str, str], set[PromptDraft]] = {}
        for use in uses:
            prompt = self._prompts.numbered(use)
            so_far = meanings.setdefault((use.file, use.prompt_id), set())
            if not prompt or prompt in so_far:
                continue
            numberings = by_file.setdefault(use.file, [])
            if len(so_far) == len(numberings):
                numberings.append({})
            numberings[len(so_far)][use.prompt_id] = prompt
            so_far.add(prompt)
        for file, numberings in by_file.items():
            yield from ((file, numbering) for numbering in numberings[:MOST_OFFERED])

    def _place(self, file: str, numbering: Numbering) -> str:
        """Under the file's name, with a number after it if another file of that name disagrees."""
        names = (file if number == 1 else f"{file} ({number})" for number in count(1))
        name = next(name for name in names if not _disagree(numbering, self._by_file.get(name, {})))
        self._by_file.setdefault(name, {}).update(numbering)
        for prompt_id, prompt in numbering.items():
            self._meanings.setdefault(prompt_id, set()).add(prompt)
        return name


def _is_part_of(numbering: Numbering, known: Numbering) -> bool:
    """The file may have a prompt as it was before someone corrected it here."""
    return all(key in known and prompt in known[key].versions() for key, prompt in numbering.items())


def _disagree(one: Numbering, other: Numbering) -> bool:
    return any(other.get(prompt_id, prompt) is not prompt for prompt_id, prompt in one.items())
