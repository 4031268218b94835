"""A person's choice to share their report, and keeping to what they were told."""

from typing import Any

from django.db import transaction
from django.dispatch import receiver

from accounts import audit
from accounts.leavers import person_anonymised
from accounts.models import Person
from jobs.refusals import Refusal
from studies.access import get_study, require_part
from studies.locks import share_study
from studies.models import Study
from studies.personal_reports import loosened, who_sees
from studies.revisions import mark_changed
from voting.models import Ballot, Voter
from voting.voters import voter_for

SHARED = "You share your votes and result with your managers and admins. Colleagues see only totals."
_NO_CHOICE: dict[str, str] = {
    Study.PersonalReports.MANAGERS: "This study opens everyone's report to managers, so there is nothing to choose.",
    Study.PersonalReports.PRIVATE: "This study keeps everyone's report private, so there is nothing to choose.",
}


def get_study_to_choose(person: Person, slug: str) -> Study:
    """A manager who no longer takes part can still take back what they shared."""
    study = get_study(person, slug)
    if not study.voters.filter(person=person).exists():
        require_part(person, study)
    return study


def offers_choice(study: Study) -> bool:
    return study.personal_reports not in _NO_CHOICE


def shares_report(person: Person, study: Study) -> bool:
    """Whether they have opted in, and the study heeds that."""
    return offers_choice(study) and study.voters.filter(person=person, shares_report=True).exists()


def describe_readers(study: Study, *, is_shared: bool) -> str:
    return SHARED if is_shared else who_sees(study)


@transaction.atomic
def choose_sharing(person: Person, study: Study, *, is_shared: bool) -> None:
    """It holds for all of their votes, earlier ones too, and can be changed after the study closes."""
    if not offers_choice(study):
        raise Refusal(_NO_CHOICE[study.personal_reports])
    share_study(study.pk)
    voter = voter_for(person, study)
    if Voter.objects.filter(pk=voter.pk).exclude(shares_report=is_shared).update(shares_report=is_shared):
        action = "report shared" if is_shared else "report no longer shared"
        audit.record(action, by=person, person=person, detail=study.slug)
        mark_changed(study.pk)  # The plan depends on who is withheld.


@receiver(loosened)
def withdraw_first_ballots(study: Study, **_: Any) -> None:
    """They stand under the earlier promise. The next one that each person is dealt comes with the new one."""
    Ballot.objects.filter(voter__study=study, state=Ballot.State.OPEN).update(state=Ballot.State.WITHDRAWN)


@receiver(person_anonymised)
def stop_sharing(person: Person, **_: Any) -> None:
    """They could never do so later, and whoever read their report before would know it again."""
    sharing = person.voters.filter(shares_report=True)
    study_ids = sorted(sharing.values_list("study", flat=True))
    sharing.update(shares_report=False)
    for study_id in study_ids:
        mark_changed(study_id)
