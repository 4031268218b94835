"""The one mail that asks each person for a round's votes."""

from django.core.mail import EmailMessage

from accounts.mail import letter, send_each
from accounts.models import Person
from jobs.leases import Run
from voting.models import Round


def send_asks(run: Run, round_id: int, votes_by_person: list[tuple[int, int]]) -> None:
    """The list is stored with the job, so that a second run carries on at the same place in it."""
    round_ = Round.objects.filter(pk=round_id, state=Round.State.VOTING).first()
    if not round_:
        return
    votes = dict(votes_by_person)

    def write(person: Person) -> EmailMessage:
        return letter("round", person, optional=True, study=round_.study, votes=votes[person.pk])

    send_each(run, list(votes), write)
