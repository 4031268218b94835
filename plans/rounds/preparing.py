"""What a round needs before people can vote: answers, and the verdicts of the judge that gives a head start."""

from collections.abc import Collection
from typing import Any

from judges.judging.planning import Scope
from judges.models import Judge
from studies.answering.planning import FAILURES
from studies.models import Study
from voting.models import Round
from voting.rounds import prompts_answered_by


def rivals_of(round_: Round) -> set[int]:
    """The ids of the models that the challenger meets."""
    return set(round_.matchups.exclude(present=round_.challenger_id).values_list("present", flat=True))


def answer_choices(challenger_id: int, rivals: Collection[int]) -> dict[str, Any]:
    """For `plan_answers`. The rivals' too, since the model that is used today may never have answered."""
    return {"retry": FAILURES, "contestant_ids": [challenger_id, *rivals]}


def head_start_judge(study: Study) -> Judge | None:
    """None also where its verdicts came from a file, since it cannot then be asked for more."""
    return study.judges.filter(voter__gives_head_start=True).select_related("voter", "endpoint", "profile").first()


def judging_scope(challenger_id: int, rivals: Collection[int]) -> Scope:
    return Scope(baseline_id=challenger_id, contestant_ids=sorted(rivals))


def count_pairs(round_: Round) -> dict[int, int]:
    """By rival: the prompts that it and the challenger have both answered."""
    study = round_.study
    return {rival: prompts_answered_by(study, [round_.challenger_id, rival]).count() for rival in rivals_of(round_)}
