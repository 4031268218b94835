"""The job that has live models answer a study's prompt set."""

from collections.abc import Callable
from functools import partial
from typing import Any

from jobs.leases import Run
from providers.calls import Completion
from studies.answering.planning import answerable_prompts, plan_answers
from studies.answering.pool import Piece, work_through
from studies.answering.writing import write_answer
from studies.models import Answer, Contestant, Study
from studies.revisions import mark_changed, update_dealable_prompts


def fill_study(run: Run, study_id: int, **choices: Any) -> None:
    """Plans afresh each time, so that after a crash it asks only for what is not stored."""
    if not (study := Study.objects.filter(pk=study_id).first()):
        return
    update_dealable_prompts(study_id)  # A crash may have come between an answer and its restocking.
    pieces = (
        Piece(contestant.endpoint, contestant.name, partial(_answer, run, study, prompt_id, contestant.pk))
        for prompt_id, contestant in plan_answers(study, **choices).in_order()
        if contestant.endpoint
    )
    try:
        work_through(run, study, pieces)
    finally:
        mark_changed(study_id)  # Reports show costs and failure rates.


def _answer(
    run: Run, study: Study, prompt_id: int, contestant_id: int, before_call: Callable[[], None]
) -> Completion | None:
    # Read again, as either may have been changed or removed since the plan was made.
    prompt = answerable_prompts(study).filter(pk=prompt_id).first()
    contestant = Contestant.objects.select_related("endpoint").filter(pk=contestant_id, retired_at=None).first()
    if not (prompt and contestant):
        return None
    before_call()
    answer = Answer.objects.get_or_create(prompt=prompt, contestant=contestant)[0]
    if answer.batch_id:
        return None
    answer.prompt, answer.contestant = prompt, contestant
    try:
        return write_answer(answer, should_stop=run.should_stop, before_call=before_call)
    finally:
        if answer.usable_turns:
            update_dealable_prompts(study.pk, [prompt_id])
