"""SQLite before 3.35, as on RHEL 9, has no RETURNING, and so hands back no ids from `bulk_create`."""

import pytest
from django.db import connection

from exchange.editor.adding import add_texts
from plans.rounds.asking import ask_newcomers
from scenes.making import make_study, next_ballot
from voting.ballots.casting import cast_vote
from voting.models import Matchup, Round, Vote

pytestmark = pytest.mark.skipif(connection.vendor != "sqlite", reason="is about SQLite")


@pytest.fixture(autouse=True)
def _without_returning(db, monkeypatch):
    def refuse(execute, sql, *rest):
        assert "RETURNING" not in sql.upper()
        return execute(sql, *rest)

    monkeypatch.setattr(connection.features, "can_return_columns_from_insert", False)
    with connection.execute_wrapper(refuse):
        yield


def test_each_vote_knows_its_id(member, study):
    votes = [cast_vote(next_ballot(member, study), choice) for choice in ("left", "tie")]
    assert [(vote.pk, vote.choice) for vote in votes] == list(Vote.objects.order_by("pk").values_list("pk", "choice"))


def test_typed_prompts_come_back_in_order_with_their_ids(admin, study):
    added = add_texts(study, ["First?", "Question 0?", "Second?"], by=admin)
    assert [study.prompts.get(pk=prompt.pk).turns for prompt in added] == [["First?"], ["Second?"]]


def test_a_newcomer_to_a_round_is_asked_for_as_many_votes_as_there_are_pairs(member, colleague):
    study = make_study(prompts=2)
    challenger, present, _ = study.contestants.order_by("pk")
    round_ = Round.objects.create(study=study, challenger=challenger, state=Round.State.VOTING)
    Matchup.objects.create(round=round_, person=member, present=present)
    ask_newcomers(round_)
    assert round_.matchups.get(person=colleague).votes_asked == 2
