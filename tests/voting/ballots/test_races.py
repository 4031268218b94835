"""A vote or a deal against an undone import, a close and a deletion, at every point where one can meet the other."""

from dataclasses import dataclass
from itertools import count

import pytest
from django.test import Client

from scenes.making import make_person, make_study, next_ballot, run_jobs, signed_in
from studies.models import Study
from tests.racing import race
from voting.models import Ballot, Vote

pytestmark = pytest.mark.django_db(transaction=True)

HTMX = {"HX-Request": "true"}
# A deletion sends scores of statements, all under one lock.
ADMINS_STATEMENTS = (0, 2, 3, 4, 5, 6, 7, 8, 10, 14, 20, 30, 45)


@dataclass
class Scene:
    study: Study
    ballot: Ballot
    batch_id: int
    voter: Client
    newcomer: Client
    admin: Client

    def vote(self):
        reply = self.voter.post(f"/ballots/{self.ballot.pk}/vote/", {"choice": "left"}, headers=HTMX)
        assert reply.status_code in (200, 404)
        return reply.status_code == 200 and "was not counted" not in reply.text

    def deal(self):
        assert self.newcomer.get(f"/studies/{self.study.slug}/vote/").status_code in (200, 404)
        return False

    def undo_import(self):
        return self._as_admin(f"imports/{self.batch_id}/undo/")

    def close(self):
        self._as_admin("close/")
        return self.votes_stored()

    def delete(self):
        return self._as_admin("delete/", confirm=self.study.slug)

    def votes_stored(self):
        return Vote.objects.filter(study=self.study.pk).count()

    def _as_admin(self, path, **form):
        assert self.admin.post(f"/studies/{self.study.slug}/setup/{path}", form).status_code == 302


@pytest.fixture
def scenes(member, admin):
    clients = [signed_in(person) for person in (member, make_person("newcomer"), admin)]

    def make_scenes():
        for number in count():
            study = make_study(f"race-{number}", prompts=2)
            yield Scene(study, next_ballot(member, study), study.batches.get().pk, *clients)

    return make_scenes()


def races(scenes, voters_action, admins_action):
    """Each scene with whether its vote was acknowledged, and what the admin's action returned."""
    for at in count():
        scene = next(scenes)
        results = race(getattr(scene, voters_action), getattr(scene, admins_action), at=at)
        if not results:
            break
        yield scene, *results
    for at in ADMINS_STATEMENTS:
        scene = next(scenes)
        if results := race(getattr(scene, admins_action), getattr(scene, voters_action), at=at):
            yield scene, *reversed(results)


def test_an_import_is_undone_or_a_vote_on_it_is_acknowledged_never_both(scenes):
    outcomes = set()
    for scene, is_acknowledged, _ in races(scenes, "vote", "undo_import"):
        outcomes.add((is_acknowledged, scene.votes_stored(), scene.study.batches.count()))
    assert outcomes == {(True, 1, 1), (False, 0, 0)}


def test_no_vote_is_stored_once_the_admin_has_been_told_that_the_study_is_closed(scenes):
    outcomes = set()
    for scene, is_acknowledged, stored_at_close in races(scenes, "vote", "close"):
        outcomes.add((is_acknowledged, stored_at_close, scene.votes_stored()))
    assert outcomes == {(True, 1, 1), (False, 0, 0)}


@pytest.mark.parametrize("voters_action", ["vote", "deal"])
def test_a_study_is_deleted_whole_whoever_is_voting(scenes, voters_action):
    left = {Study.objects.filter(pk=scene.study.pk).count() for scene, _, _ in races(scenes, voters_action, "delete")}
    assert left == {0}
    run_jobs(queues=["bulk"])
    assert not Study.deleted.exists()


def test_an_import_is_undone_whole_whoever_is_being_dealt_its_answers(scenes):
    left = {
        Ballot.objects.filter(voter__study=scene.study).count() for scene, _, _ in races(scenes, "deal", "undo_import")
    }
    assert left == {0}


def test_a_deal_gives_no_error_while_the_study_closes(scenes):
    still_open = {Study.objects.get(pk=scene.study.pk).is_open for scene, _, _ in races(scenes, "deal", "close")}
    assert still_open == {False}
