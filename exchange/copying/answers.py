"""Copying answers to the copies of their prompts and models."""

import json
from collections.abc import Sequence

from exchange.copying.prompts import Copied
from exchange.editor.chunks import in_chunks
from exchange.importing.storing.bulk import insert
from studies.models import Answer, Reply, Status

ANSWER_FIELDS = ("prompt", "contestant", "status", "usable_turns", "batch")
_AS_THEY_ARE = [field.name for field in Reply._meta.concrete_fields if field.name not in ("id", "answer", "tool_calls")]


def copy_answers(prompts: Copied, model_ids: dict[int, int]) -> int:
    """Returns how many. `model_ids` holds each copy's id by its original's."""
    return sum(_copy(ids, prompts, model_ids) for ids in in_chunks(list(prompts.ids)))


def _copy(prompt_ids: Sequence[int], prompts: Copied, model_ids: dict[int, int]) -> int:
    assert prompts.batch is not None
    originals = Answer.objects.filter(prompt__in=prompt_ids, contestant__in=model_ids).exclude(status=Status.PENDING)
    rows = {}
    for pk, prompt, model, status, turns, batch in originals.values_list("pk", *ANSWER_FIELDS):
        # A batch marks an answer as uploaded, which no live model continues.
        rows[pk] = (prompts.ids[prompt], model_ids[model], status, turns, batch and prompts.batch.pk)
    insert(Answer, ANSWER_FIELDS, rows.values())
    copies = Answer.objects.filter(prompt__in=[prompts.ids[pk] for pk in prompt_ids]).order_by("pk")
    answer_ids = dict(zip(rows, copies.values_list("pk", flat=True), strict=True))

    replies = Reply.objects.filter(answer__prompt__in=prompt_ids).order_by()
    reply_rows = []
    for answer, calls, *rest in replies.values_list("answer", "tool_calls", *_AS_THEY_ARE):
        if answer in answer_ids:
            reply_rows.append((answer_ids[answer], json.dumps(calls) if calls else None, *rest))
    insert(Reply, ("answer", "tool_calls", *_AS_THEY_ARE), reply_rows)
    return len(rows)
