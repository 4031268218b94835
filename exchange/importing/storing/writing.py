"""Carrying out a plan, inside the import's one transaction. Nothing slow belongs here."""

import json
import random
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import chain
from typing import Any

from django.db import connection
from django.db.models import Max, OuterRef, QuerySet
from django.utils import timezone

from exchange.importing.storing.bulk import insert, update
from exchange.importing.storing.drafts import AnswerDraft, Named, PromptDraft, VoteDraft
from exchange.importing.storing.files import write_documents
from exchange.importing.storing.planning import CHOICES, ImportPlan
from exchange.importing.storing.prompts import erased_prompts
from exchange.importing.storing.scores import write_scores
from exchange.models import SharedId
from studies.answers import summarise
from studies.models import Answer, Batch, Contestant, Prompt, Reply, Topic, name_key
from studies.reasons import imported_reasons
from studies.style import Style
from voting.models import Vote, Voter

Draft = Named | PromptDraft | AnswerDraft


class Outdated(Exception):
    """The study has changed since the plan was made."""


def write(plan: ImportPlan, batch: Batch) -> None:
    """Afterwards every draft has its `pk`."""
    _write_names(plan, batch)
    _write_prompts(plan, batch)
    _write_answers(plan, batch)
    write_scores(plan.scores, batch)
    fields = ["key", "voter", "source", "prompt", "left", "right", "left_answer", "right_answer", "turns", "choice"]
    fields += ["reasons", "comment", "dimension", "cast_at", "length_percentile", "usual_style_gap"]
    insert(Vote, fields, map(_vote_row, plan.votes), study=plan.study_id, batch=batch.pk)


def _pk(draft: Draft | None) -> int | None:
    return draft.pk if draft else None


def _fetch_pks(drafts: Sequence[Draft], rows: QuerySet[Any]) -> None:
    """Ids rise in the order of insertion, and nobody else adds to `rows` meanwhile."""
    newest = rows.order_by("-pk").values_list("pk", flat=True)[: len(drafts)]
    for draft, pk in zip(reversed(drafts), newest, strict=True):
        draft.pk = pk


def _write_names(plan: ImportPlan, batch: Batch) -> None:
    study = batch.study
    last = study.contestants.aggregate(last=Max("position", default=-1))["last"]
    placed = enumerate(plan.new_models, start=last + 1)
    models = ((model.name, name_key(model.name), position) for position, model in placed)
    insert(Contestant, ("name", "key", "position"), models, study=study.pk, batch=batch.pk)
    _fetch_pks(plan.new_models, batch.contestants.all())
    if topics := plan.prompts.new_topics:
        insert(Topic, ("name",), ((topic.name,) for topic in topics), study=study.pk)
        ids = dict(study.topics.values_list("name", "pk"))
        for topic in topics:
            topic.pk = ids[topic.name]
    if voters := plan.new_voters:
        insert(Voter, ("kind", "name"), ((voter.kind, voter.name) for voter in voters), study=study.pk)
        found = {(kind, name): pk for kind, name, pk in study.voters.values_list("kind", "name", "pk")}
        for voter in voters:
            voter.pk = found[voter.kind, voter.name]


def _write_prompts(plan: ImportPlan, batch: Batch) -> None:
    _check_prompts(plan)
    fields = ("external_id", "turns", "context", "digest", "topic", "tools", "reference", "has_files")
    now = timezone.now()
    retired_at = connection.ops.adapt_datetimefield_value(now)
    new = ((*_prompt_row(each), random.random(), retired_at if each.is_retired else None) for each in plan.prompts.new)
    insert(Prompt, (*fields, "place", "retired_at"), new, study=plan.study_id, batch=batch.pk)
    _fetch_pks(plan.prompts.new, batch.prompts.all())
    changed = plan.prompts.changed
    update(Prompt, fields, ((*_prompt_row(prompt), prompt.pk) for prompt in changed))
    for prompt in changed:
        if prompt.is_retired:
            Prompt.objects.filter(pk=prompt.pk, retired_at=None).update(retired_at=now)
    write_documents(plan.study_id, [*plan.prompts.new, *changed])
    shared_ids = ((new.prompt.pk, new.prompt_id, new.file) for new in plan.numberings.new)
    insert(SharedId, ("prompt", "external_id", "file"), shared_ids)


def _check_prompts(plan: ImportPlan) -> None:
    """Or the import would undo what an admin has just corrected or erased."""
    planned_on = sorted((prompt.pk, *as_read) for prompt, as_read in plan.prompts.changed.items())
    for start in range(0, len(planned_on), 500):
        some = planned_on[start : start + 500]
        stored = Prompt.objects.filter(pk__in=[pk for pk, _, _ in some]).select_for_update().order_by("pk")
        if list(stored.values_list("pk", "digest", "reference")) != some:
            raise Outdated
    if erased_prompts(plan.study_id).count() != len(plan.prompts.erased):
        raise Outdated


def _prompt_row(prompt: PromptDraft) -> tuple[Any, ...]:
    return (
        prompt.external_id,
        json.dumps(prompt.turns),
        json.dumps(prompt.context),
        prompt.digest,
        _pk(prompt.topic),
        prompt.tools or "[]",
        prompt.reference,
        bool(prompt.files),
    )


def _write_answers(plan: ImportPlan, batch: Batch) -> None:
    new = plan.answers.new
    changed = sorted(plan.answers.changed, key=lambda answer: answer.pk)
    rows = ((answer.prompt.pk, answer.contestant.pk, *_summary_of(answer)) for answer in new)
    insert(Answer, ("prompt", "contestant", "status", "usable_turns"), rows, batch=batch.pk)
    _fetch_pks(new, batch.answers.all())
    for start in range(0, len(changed), 500):
        _make_room(changed[start : start + 500], batch)
    fields = ("answer", "turn", "status", "text", "reasoning", "tool_calls", "latency_ms", "cost", *Style._fields)
    insert(Reply, fields, chain.from_iterable(map(_reply_rows, new + changed)))
    if new:
        _give_earlier_votes_their_texts(batch)


def _make_room(answers: list[AnswerDraft], batch: Batch) -> None:
    """For further turns of stored answers, and for replies in place of failed ones."""
    stored = Answer.objects.filter(pk__in=[answer.pk for answer in answers])
    statuses_now = dict(stored.select_for_update().values_list("pk", "status"))
    statuses_planned_on = {answer.pk: answer.stored_status for answer in answers}
    if statuses_now != statuses_planned_on:
        raise Outdated
    by_kept: dict[int, list[int]] = {}
    for answer in answers:
        kept = sum(reply.style is None for reply in answer.replies)
        by_kept.setdefault(kept, []).append(answer.pk)
    for kept, ids in by_kept.items():
        Reply.objects.filter(answer__in=ids, turn__gt=kept).delete()
    stored.filter(pk__in=by_kept.get(0, [])).update(batch=batch)
    update(Answer, ("status", "usable_turns"), ((*_summary_of(answer), answer.pk) for answer in answers))


def _give_earlier_votes_their_texts(batch: Batch) -> None:
    """So that votes before answers come to the same as answers before votes."""
    for side in ("left", "right"):
        answer = Answer.objects.filter(prompt=OuterRef("prompt"), contestant=OuterRef(side), batch=batch)
        lacking = batch.study.votes.filter(**{f"{side}_answer": None}).exclude(prompt=None)
        lacking.update(**{f"{side}_answer": answer.values("pk")})


def _summary_of(answer: AnswerDraft) -> tuple[str, int]:
    return _summary(tuple(reply.status for reply in answer.replies))


@lru_cache(maxsize=100)
def _summary(statuses: tuple[str, ...]) -> tuple[str, int]:
    answer = Answer()
    summarise(answer, [Reply(status=status) for status in statuses])
    return str(answer.status), answer.usable_turns


def _reply_rows(answer: AnswerDraft) -> Iterator[tuple[Any, ...]]:
    for turn, reply in enumerate(answer.replies, start=1):
        if reply.style:
            calls = json.dumps([call.to_stored() for call in reply.calls]) if reply.calls else None
            written = (reply.text, reply.reasoning, calls)
            yield answer.pk, turn, str(reply.status), *written, reply.latency_ms, reply.cost, *reply.style


def _vote_row(vote: VoteDraft) -> tuple[Any, ...]:
    row = vote.row
    turns_seen = row.turn or len(row.answer_a or ()) or len(row.answer_b or ()) or 1
    reasons = imported_reasons(row.reasons, keeps_own=row.has_own_reasons)
    return (
        row.key,
        vote.voter.pk,
        str(Vote.Source.JUDGE if row.by_judge else Vote.Source.IMPORT),
        _pk(vote.prompt),
        vote.left.pk,
        vote.right.pk,
        _pk(vote.left_answer),
        _pk(vote.right_answer),
        turns_seen,
        CHOICES[row.winner],
        json.dumps(reasons) if reasons else "[]",
        "" if vote.prompt and vote.prompt.is_erased else row.comment,  # It may quote what was erased.
        row.dimension,
        row.time and connection.ops.adapt_datetimefield_value(row.time),
        row.length_percentile,
        row.usual_style_gap,
    )
