"""The job that has live models answer a study's prompt set."""

from functools import partial
from typing import Any

from django.db import transaction

from jobs.leases import Run
from providers.calls import Completion
from studies.answering.planning import answerable_prompts, plan_answers
from studies.answering.pool import Step, work_through
from studies.answering.writing import write_answer
from studies.live.budget import check_current_budget
from studies.locks import share_study
from studies.models import Answer, Contestant, Study
from studies.revisions import mark_changed, update_dealable_prompts


def generate_answers(run: Run, study_id: int, **choices: Any) -> None:
    """Plans afresh each time, so that after a crash it asks only for what is not stored."""
    study = Study.objects.filter(pk=study_id).first()
    if not study:
        return
    update_dealable_prompts(study_id)  # A crash may have come just after an answer was stored.
    steps = (
        Step(contestant.endpoint, contestant.name, partial(_answer, run, study, prompt_id, contestant.pk))
        for prompt_id, contestant in plan_answers(study, **choices).in_order()
        if contestant.endpoint
    )
    try:
        work_through(run, study, steps)
    finally:
        mark_changed(study_id)  # Reports show costs and failure rates.


def _answer(run: Run, study: Study, prompt_id: int, contestant_id: int) -> Completion | None:
    answer = _answer_to_write(study, prompt_id, contestant_id)
    if not answer:
        return None
    try:
        return write_answer(answer, should_stop=run.should_stop, leaves_pauses=True)
    finally:
        if answer.usable_turns:
            update_dealable_prompts(study.pk, [prompt_id])


@transaction.atomic
def _answer_to_write(study: Study, prompt_id: int, contestant_id: int) -> Answer | None:
    share_study(study.pk)
    # Read again, as either may have been changed or removed since the plan was made.
    prompt = answerable_prompts(study).filter(pk=prompt_id).first()
    contestant = Contestant.objects.select_related("endpoint").filter(pk=contestant_id, retired_at=None).first()
    if not (prompt and contestant and prompt.suits(contestant)):
        return None
    check_current_budget(study.pk)  # So that the cap leaves no pending answer behind.
    answer, _ = Answer.objects.get_or_create(prompt=prompt, contestant=contestant)
    if answer.batch_id:
        return None
    answer.prompt = prompt
    answer.contestant = contestant
    return answer
