"""What must stop or vanish with a deleted study at once, because it is reached without asking for the study."""

from typing import Any

from django.dispatch import receiver

from exchange.models import Upload
from jobs.queueing import cancel
from judges.jobs import JUDGE
from plans.instructions.models import Instructions, Trial
from studies.deletion import study_deleted
from studies.models import Study
from voting.jobs import end_battle
from voting.models import Battle, StoppedTopic


@receiver(study_deleted)
def stop_work(study: Study, **_: Any) -> None:
    for battle in Battle.objects.filter(state=Battle.State.WRITING, ballot__voter__study=study):
        end_battle(battle, Battle.State.STOPPED)
    for judge_id in study.judges.values_list("pk", flat=True):
        cancel(JUDGE, judge_id)
    study.judges.update(endpoint=None)
    study.rounds.under_way().delete()
    study.uploads.update(state=Upload.State.FAILED, report={"error": "Its study was deleted."})


@receiver(study_deleted)
def remove_from_own_data(study: Study, **_: Any) -> None:
    for model in (Instructions, Trial, StoppedTopic):
        model.objects.filter(voter__study=study).delete()
