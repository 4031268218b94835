"""Storing everything that was read from one set of files."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

from django.db import IntegrityError, connection, transaction

from accounts import audit
from accounts.models import Person
from exchange.importing.storing.exclusions import write_exclusions
from exchange.importing.storing.groups import write_groups
from exchange.importing.storing.planning import ImportPlan, batches_of
from exchange.importing.storing.writing import Outdated, write
from exchange.readers.problems import Notice, ReadError
from exchange.readers.records import Bundle
from studies.head_start import move_head_start
from studies.locks import share_study
from studies.models import Study
from studies.revisions import mark_changed, update_dealable_prompts
from voting.linked_votes import recount_linked_votes
from voting.models import Voter

ATTEMPTS = 4
SINGULARS = {"prompts": "prompt", "answers": "answer", "models": "model", "votes": "vote", "scores": "score"}


@dataclass(frozen=True)
class Stored:
    added: dict[str, int]  # How many prompts, answers, models and votes are new; and scores, if any.
    completed: int  # Stored prompts that gain their text, an id, a topic, a reference or tools.
    warnings: list[Notice]
    batch_id: int | None = None
    excluded: int = 0  # Voters who are newly left out of the team's result.
    grouped: int = 0  # Voters who are put in a group, or in another.

    @classmethod
    def foreseen(cls, plan: ImportPlan, batch_id: int | None = None) -> "Stored":
        return cls(plan.added, plan.completed, plan.warnings, batch_id, len(plan.excluded), len(plan.grouping.moves))

    @property
    def brings_rows(self) -> bool:
        return any(self.added.values()) or self.completed > 0

    @property
    def changes_anything(self) -> bool:
        return self.brings_rows or self.excluded > 0 or self.grouped > 0

    def describe(self, *, done: bool = True) -> str:
        if not self.changes_anything:
            if done:
                return "Nothing was new: the study has all of this already."
            return "Nothing is new: the study has all of this already."
        sentences = []
        if added := counted(self.added):
            sentences.append(f"Added {added}." if done else f"This adds {added}.")
        if prompts := counted({"prompts": self.completed}):
            if done:
                sentences.append(f"Filled in the text, id, topic, reference or tools of {prompts}.")
            else:
                sentences.append(f"It fills in the text, id, topic, reference or tools of {prompts}.")
        if self.excluded:
            voters = "1 voter" if self.excluded == 1 else f"{self.excluded:,} voters"
            if done:
                sentences.append(f"Excluded {voters} from the team’s result.")
            else:
                sentences.append(f"It excludes {voters} from the team’s result.")
        if self.grouped:
            voters = "1 voter" if self.grouped == 1 else f"{self.grouped:,} voters"
            sentences.append(f"Set the group of {voters}." if done else f"It sets the group of {voters}.")
        return " ".join(sentences)


def counted(counts: Mapping[str, int]) -> str:
    """Such as "2 prompts, 1 model"."""
    phrases = []
    for plural, singular in SINGULARS.items():
        if count := counts.get(plural):
            phrases.append(f"{count:,} {plural if count > 1 else singular}")
    return ", ".join(phrases)


def store_bundle(
    study: Study,
    bundle: Bundle,
    *,
    name: str,
    by: Person | None = None,
    voter_kind: str = Voter.Kind.IMPORTED,
    before_commit: Callable[[Stored], None] = lambda stored: None,
) -> Stored:
    """All or nothing. The plan is made outside the transaction, and made again if the study changes meanwhile."""
    for _ in range(ATTEMPTS):
        plan = ImportPlan(study.pk, bundle, voter_kind)
        try:
            with transaction.atomic():
                stored = _carry_out(plan, study, name, by)
                before_commit(stored)
                return stored
        except (Outdated, IntegrityError):
            if not Study.objects.filter(pk=study.pk).exists():
                raise ReadError("The study was removed during the import.") from None
    raise ReadError("The study kept changing during the import, so nothing was imported. Try again when it is quiet.")


def lock_imports(study: Study) -> None:
    """One import or undo at a time, until the transaction ends. Not the study's own row, which every vote needs."""
    if connection.vendor == "postgresql":  # SQLite has only one writer anyway.
        with connection.cursor() as cursor:
            cursor.execute("SELECT pg_advisory_xact_lock(hashtext(%s))", [f"palate import {study.pk}"])


def refuse_while_undoing(study: Study) -> None:
    """An import would take the rows that are about to go for ones that the study has already."""
    if study.batches.being_undone().exists():
        raise ReadError("An earlier import is still being undone, so nothing was added. Try again in a minute.")


def _carry_out(plan: ImportPlan, study: Study, name: str, by: Person | None) -> Stored:
    lock_imports(study)
    share_study(study.pk)
    if not Study.objects.filter(pk=study.pk).exists():  # A deleted study's row stays while it is cleared away.
        raise Outdated
    refuse_while_undoing(study)
    if batches_of(study.pk) != plan.batches:
        raise Outdated
    foreseen = Stored.foreseen(plan)
    if not foreseen.changes_anything:
        return foreseen
    batch_id = None
    if foreseen.brings_rows:
        batch = study.batches.create(name=name[:300], added=plan.added, created_by=by)
        write(plan, batch)
        batch_id = batch.pk
        added = counted(plan.added) or "details of stored prompts"
        audit.record("imported", by=by, detail=f"{added} into {study.slug}")
    write_exclusions(study, plan.excluded, by=by)
    write_groups(study.pk, plan.grouping)
    if plan.head_start:
        move_head_start(study, plan.head_start.pk, by=by)
    recount_linked_votes(study)
    update_dealable_prompts(study.pk)
    mark_changed(study.pk)
    return Stored.foreseen(plan, batch_id)
