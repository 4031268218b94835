"""Copying the prompts that a study has in use. People's own tasks are never among them, shared or not."""

import json
import random
from dataclasses import dataclass

from django.db import transaction
from django.db.models import QuerySet

from accounts import audit
from accounts.models import Person
from exchange.editor.locking import lock_to_add
from exchange.importing.storing.bulk import insert
from exchange.importing.storing.bundles import counted, refuse_while_undoing
from exchange.models import SharedId
from exchange.prompt_ids import file_id
from studies.files.attaching import copy_files
from studies.locks import share_study
from studies.models import Batch, Prompt, Study, Topic, name_key

FIELDS = ("external_id", "turns", "context", "tools", "reference", "digest", "topic", "place")


@dataclass(frozen=True)
class Copied:
    ids: dict[int, int]  # Each copy's, by its original's.
    known: int  # How many the study had already.
    erased: int  # How many it has erased.
    batch: Batch | None = None


def copyable_prompts() -> QuerySet[Prompt]:
    return Prompt.objects.in_play().filter(author=None).exclude(digest="")


@transaction.atomic
def copy_prompts(source: Study, target: Study, *, by: Person) -> Copied:
    """As an import, so that it is listed and can be undone. What `target` has, or has erased, is left out."""
    lock_to_add(target)
    refuse_while_undoing(target)
    share_study(source.pk)  # An erasure there comes wholly before this, or wholly after.
    originals = copyable_prompts().filter(study=source).order_by("pk")
    digests = dict(originals.values_list("pk", "digest"))
    known = set(target.prompts.shared().values_list("digest", flat=True))
    missing = {pk for pk, digest in digests.items() if digest not in known}
    erased = missing & _erased_in(target, originals)
    new = missing - erased
    left_out = (len(digests) - len(missing), len(erased))
    if not new:
        return Copied({}, *left_out)
    batch = target.batches.create(name=f"Copied from {source}", added={"prompts": len(new)}, created_by=by)
    insert(Prompt, FIELDS, _rows(originals, new, target), study=target.pk, batch=batch.pk)
    ids = dict(zip(sorted(new), batch.prompts.order_by("pk").values_list("pk", flat=True), strict=True))
    for original in originals.filter(has_files=True).only("has_files").iterator():
        if original.pk in ids:
            copy_files(original, Prompt(pk=ids[original.pk], study=target))
    _copy_shared_ids(source, ids)
    detail = f"{counted({'prompts': len(new)})} from {source.slug} to {target.slug}"
    audit.record("prompts copied", by=by, detail=detail)
    return Copied(ids, *left_out, batch)


def _copy_shared_ids(source: Study, ids: dict[int, int]) -> None:
    """Or answers that are imported by such an id would land on the first file's prompt, without a question."""
    shared = SharedId.objects.filter(prompt__study=source).order_by("pk").values_list("prompt", "external_id", "file")
    copies = [(ids[pk], external_id, file) for pk, external_id, file in shared if pk in ids]
    insert(SharedId, ("prompt", "external_id", "file"), copies)


def _file_ids(prompts: QuerySet[Prompt]) -> set[str]:
    return {file_id(pk, external_id) for pk, external_id in prompts.values_list("pk", "external_id")}


def _ids_for_copy(original: Prompt) -> tuple[str, str]:
    """The second is for when the first is taken. An id outlives an erasure, and so keeps the text from coming again."""
    return file_id(original.pk, original.external_id), file_id(original.pk, "")


def _erased_in(target: Study, originals: QuerySet[Prompt]) -> set[int]:
    erased_ids = _file_ids(target.prompts.exclude(erased_at=None))
    named = originals.only("external_id").iterator()
    return {original.pk for original in named if erased_ids.intersection(_ids_for_copy(original))}


def _rows(originals: QuerySet[Prompt], wanted: set[int], target: Study) -> list[tuple[object, ...]]:
    taken_ids = _file_ids(target.prompts.all())
    topics = {name_key(topic.name): topic for topic in target.topics.all()}
    rows: list[tuple[object, ...]] = []
    for prompt in originals.select_related("topic", "placement__topic").iterator():
        if prompt.pk not in wanted:
            continue
        topic_id = None
        if label := _label_of(prompt):
            key = name_key(label.name)
            if key not in topics:
                topics[key] = target.topics.create(name=label.name)
            topic_id = topics[key].pk
        external_id = next((each for each in _ids_for_copy(prompt) if each not in taken_ids), "")
        texts = map(json.dumps, (prompt.turns, prompt.context, prompt.tools))
        rows.append((external_id, *texts, prompt.reference, prompt.digest, topic_id, random.random()))
    return rows


def _label_of(prompt: Prompt) -> Topic | None:
    """Its own, or else the topic where Palate placed it, if an admin has named that."""
    placement = getattr(prompt, "placement", None)
    is_named = placement and placement.topic and not placement.topic.discovered
    return prompt.topic or (placement.topic if placement and is_named else None)
