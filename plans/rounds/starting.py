"""Starting a round, which fixes each person's present model."""

from django.db import transaction

from accounts import audit
from accounts.models import Person
from jobs.refusals import Refusal
from plans.adoption.present import present_models
from plans.rounds.previews import preview_round, study_obstacle
from plans.rounds.running import advance
from studies.live.budget import check_budget
from studies.locks import take_study
from studies.models import Contestant
from voting.models import Matchup, Round


def start_round(challenger: Contestant, *, by: Person | None) -> Round:
    """Raises Refusal with the reason. Starting the same challenge again returns the round that is under way."""
    study = challenger.study
    present = present_models(study)
    preview = preview_round(challenger, present)  # Before the lock, which holds up every vote.
    with transaction.atomic():
        take_study(study)
        if running := study.rounds.under_way().first():
            if running.challenger_id == challenger.pk:
                return running
            raise Refusal(f"A round with {running.challenger} is under way. End or cancel it first.")
        if obstacle := study_obstacle(study) or preview.obstacle:
            raise Refusal(obstacle)
        if preview.answers.calls:
            check_budget(study)
        round_ = Round.objects.create(study=study, challenger=challenger)
        matchups = [Matchup(round=round_, person_id=person_id, present=model) for person_id, model in present.items()]
        Matchup.objects.bulk_create(matchups)
        audit.record("round started", by=by, detail=f"{challenger} in {study.slug}")
    advance(round_)
    return round_
