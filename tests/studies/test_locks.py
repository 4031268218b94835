"""Jobs and admins against each other and against a vote. On PostgreSQL, locks in the wrong order end in a deadlock."""

from contextlib import suppress

import pytest
from django.core.exceptions import ObjectDoesNotExist

from accounts.leavers import anonymise
from exchange.importing.linking import link_voter
from exchange.importing.storing.undoing import undo_import
from judges.editing import add_judge
from judges.judging import asking
from judges.judging.comparisons import Question
from providers.calls import Completion, Outcome
from scenes.making import MODELS, make_person, make_study, next_ballot
from studies.answering import writing
from studies.contestants import add_contestant, set_retired
from studies.lifecycle import close_study, delete_study
from studies.live.versions import edit_live_model
from studies.models import Answer, Endpoint, Reply, Study
from tests.racing import race
from voting.ballots.casting import cast_vote
from voting.models import Voter
from voting.tasks.battles import start_task
from voting.voters import voter_for

pytestmark = pytest.mark.django_db(transaction=True)


class Scene:
    def __init__(self, number, admin, endpoint, *, is_undoable):
        self.admin = admin
        self.member = make_person(f"member-{number}")
        self.study = make_study(f"race-{number}", prompts=1, models=MODELS[:2])
        self.batch = self.study.batches.get()
        self.ballot = next_ballot(self.member, self.study)
        self.imported = self.study.voters.create(kind=Voter.Kind.IMPORTED, name="From a file")
        self.judge = add_judge(self.study, "Judge", "language", by=None, endpoint=endpoint, model_id="judge")
        self.study.contestants.update(endpoint=endpoint, model_id="live")
        start_task(voter_for(self.member, self.study), "A private task")
        self.model = self.study.contestants.first()
        late = add_contestant(self.study, "Late", endpoint=endpoint, model_id="late")
        self.unwritten = Answer.objects.create(prompt=self.ballot.prompt, contestant=late)
        if is_undoable:
            self.batch.contestants.update(endpoint=None)  # A live model would keep the import.

    def vote(self):
        cast_vote(self.ballot, "left")

    def store_reply(self):
        writing._store(self.unwritten, [], Reply(answer=self.unwritten, turn=1, status="complete", text="Yes."))

    def store_opinion(self):
        question = Question(self.ballot.left_id, self.ballot.right_id, turns=1, dimension="")
        asking._store(self.judge, question, Completion(Outcome.COMPLETE, value=1))

    def rename(self):
        edit_live_model(self.model, "Renamed", by=self.admin)

    def retire(self):
        with suppress(ObjectDoesNotExist):  # A page says that it has just been removed.
            set_retired(self.model, True, by=self.admin)

    def link(self):
        with suppress(ObjectDoesNotExist):
            link_voter(self.imported, self.member, by=self.admin)

    def anonymise(self):
        anonymise(self.member, by=self.admin)

    def undo_import(self):
        undo_import(self.batch, by=self.admin)

    def close(self):
        close_study(Study.objects.get(pk=self.study.pk), by=self.admin)

    def delete(self):
        delete_study(Study.objects.get(pk=self.study.pk), by=self.admin)


def has_its_vote(study):
    return study.votes.count() == 1


def has_no_answers_to_its_set(study):
    return not Answer.objects.filter(prompt__study=study, prompt__is_private=False).exists()


def is_gone(study):
    return not Study.objects.filter(pk=study.pk).exists()


def is_closed(study):
    return not Study.objects.get(pk=study.pk).is_open


@pytest.mark.parametrize(
    ("first", "second", "has_ended_well"),
    [
        ("rename", "vote", has_its_vote),
        ("store_reply", "undo_import", has_no_answers_to_its_set),
        ("store_opinion", "undo_import", has_no_answers_to_its_set),
        ("retire", "undo_import", has_no_answers_to_its_set),
        ("link", "delete", is_gone),
        ("anonymise", "close", is_closed),
    ],
)
def test_neither_action_fails_when_they_meet(admin, first, second, has_ended_well):
    endpoint = Endpoint.objects.create(name="Never called", base_url="https://models.invalid/v1")
    for at in (2, 3, 5):
        scene = Scene(at, admin, endpoint, is_undoable=second == "undo_import")
        assert race(getattr(scene, first), getattr(scene, second), at=at)
        assert has_ended_well(scene.study)
