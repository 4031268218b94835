"""Whatever happens to votes, a worker that remembers the old ones ends up with what a fresh one would."""

from dataclasses import replace
from datetime import UTC, datetime

import numpy as np
import pytest
from django.utils import timezone

from accounts.models import Group
from exchange.importing.storing.bundles import store_bundle
from exchange.readers.records import Bundle, PromptRow, VoteRow, Winner
from rankings import refresh as snapshots
from rankings import vote_rows
from rankings.analysis.slicing import fit_slices
from rankings.boards import Results
from rankings.filters import Filter
from rankings.loading import load_votes
from rankings.models import Standing
from rankings.parts import TOPICS
from rankings.standings import store_rows
from rankings.stored import TeamStanding, read_stored
from rankings.topics.placements import merge_topics
from scenes.making import MODELS, make_study, next_ballot, run_jobs, vote_for
from studies.revisions import mark_changed
from voting.ballots.casting import cast_vote
from voting.models import Vote, Voter


@pytest.fixture(autouse=True)
def _remember_all_but_two_votes(monkeypatch):
    monkeypatch.setattr(vote_rows, "RECENT_VOTES", (2, 10))
    monkeypatch.setattr(vote_rows, "_ROWS_AT_ONCE", 19)


def import_votes(study, voter, winner, count, *, topic="", **fields):
    prompt = PromptRow(turns=(f"About {topic}",), topic=topic)
    rows = [
        VoteRow(*MODELS[:2], winner, f"{voter}{topic}{number}", "", voter=voter, prompt=prompt, **fields)
        for number in range(count)
    ]
    store_bundle(study, Bundle(votes=rows), name=voter)
    return study.voters.get(name=voter)


def settle(study):
    mark_changed(study.pk)
    run_jobs()
    study.refresh_from_db()
    return Results(study)


@pytest.fixture
def camps(db):
    study = make_study()
    voters = import_votes(study, "few", Winner.MODEL_A, 8), import_votes(study, "many", Winner.MODEL_B, 30)
    settle(study)
    return study, *voters


def test_only_the_newest_votes_are_read_again(camps, member, monkeypatch):
    study, read, original = camps[0], [], vote_rows.read_rows
    monkeypatch.setattr(vote_rows, "read_rows", lambda votes: read.append(votes.count()) or original(votes))
    known = vote_rows.current_rows(study, None)
    vote_for(member, study, MODELS, times=1)
    rows, fresh = vote_rows.current_rows(study, known), original(study.votes.ranked())
    assert read == [38, 3]
    np.testing.assert_array_equal(rows.ids, fresh.ids)
    np.testing.assert_array_equal(rows.style, fresh.style)
    assert not np.isnan(rows.style[-1]).any()


def test_old_votes_are_not_even_summed_while_votes_are_only_added(camps, member, monkeypatch):
    study, summed, original = camps[0], [], vote_rows._still_stand
    monkeypatch.setattr(vote_rows, "_still_stand", lambda *arguments: summed.append(1) or original(*arguments))
    known = vote_rows.current_rows(study, None)
    vote_for(member, study, MODELS, times=1)
    known = vote_rows.current_rows(study, known)
    assert (len(known.ids), summed) == (39, [])

    # One vote gone and one added leave their number as it was.
    Vote.objects.filter(pk=known.ids[0, 0]).update(retracted_at=timezone.now())
    mark_changed(study.pk)
    vote_for(member, study, MODELS, times=1)
    rows = vote_rows.current_rows(study, known)
    np.testing.assert_array_equal(rows.ids, vote_rows.read_rows(study.votes.ranked()).ids)


def test_undoing_an_old_vote_is_noticed(camps):
    study, few, _ = camps
    Vote.objects.filter(pk=few.votes.earliest("pk").pk).update(retracted_at=timezone.now())
    results = settle(study)
    assert (results.of(few).votes, results.team().votes) == (7, 37)


def test_deleted_votes_take_their_voters_standing_with_them(camps):
    study, few, many = camps
    few.votes.all().delete()
    results = settle(study)
    assert (list(results.everyone()), results.team().votes) == ([many.pk], 30)


def test_an_excluded_voter_leaves_the_team_but_keeps_their_ranking(camps):
    study, _, many = camps
    Voter.objects.filter(pk=many.pk).update(excluded_at=timezone.now())
    results = settle(study)
    team, own = results.team(), results.of(many)
    assert (team.votes, team.ranking[0].contestant.name, team.classic[0].contestant.name) == (8, MODELS[0], MODELS[0])
    assert (own.votes, own.excluded, own.ranking[0].contestant.name) == (30, True, MODELS[1])


def test_linked_votes_join_the_members_and_leave_again(camps, member):
    study, few, _ = camps
    vote_for(member, study, MODELS, times=2)
    own = member.voters.get()
    for linked_to, expected in [(own, {own.pk: 10, few.pk: None}), (None, {own.pk: 2, few.pk: 8})]:
        Voter.objects.filter(pk=few.pk).update(linked_to=linked_to)
        boards = settle(study).everyone()
        assert {pk: boards[pk].votes if pk in boards else None for pk in expected} == expected


def test_judges_trials_and_skips_never_count(camps, member):
    study = camps[0]
    import_votes(study, "judge", Winner.MODEL_A, 5, by_judge=True)
    vote_for(member, study, MODELS, times=1)
    member.voters.get().votes.update(is_trial=True)
    cast_vote(next_ballot(member, study), "skip")
    results = settle(study)
    assert (results.team().votes, len(results.everyone())) == (38, 2)


def test_merged_topics_are_ranked_as_one(study):
    for topic, count in [("Law", 6), ("Contracts", 4), ("Code", 5)]:
        import_votes(study, "voter", Winner.MODEL_A, count, topic=topic)
    settle(study)
    merge_topics(study.topics.get(name="Contracts"), into=study.topics.get(name="Law"))
    results = settle(study)
    rankings = results.topic_rankings(results.team_part(TOPICS))
    assert [(each.topic.name, each.votes) for each in rankings] == [("Law", 10), ("Code", 5)]


def test_a_slow_workers_older_results_replace_nothing(camps):
    study, few, _ = camps
    study.revision -= 1
    older = replace(read_stored(TeamStanding, study.snapshots.get().team), votes=1)
    snapshots.store_snapshot(study, older, {})
    store_rows(Standing, study.pk, study.revision - 1, {str(few.pk): {"result": {"votes": 1}}})
    results = Results(study)
    assert (study.snapshots.count(), results.team().votes, results.of(few).votes) == (1, 38, 8)


def test_classic_figures_are_computed_only_for_the_team_and_whoever_voted(camps, member, monkeypatch):
    sizes, original = [], snapshots.classic

    def count_votes(*given):
        figures = original(*given)
        sizes.append(figures.votes)
        return figures

    monkeypatch.setattr(snapshots, "classic", count_votes)
    monkeypatch.setattr("rankings.standings.classic", count_votes)
    vote_for(member, camps[0], MODELS, times=1)
    results = settle(camps[0])
    assert set(sizes) == {1, 39}
    assert set(Standing.objects.values_list("revision", flat=True)) == {results.revision}


def test_filters_by_topic_group_and_month_count_linked_voters_too(study, member):
    import_votes(study, "early", Winner.TIE, 3, topic="Law", time=datetime(2019, 5, 1, tzinfo=UTC))
    alias = import_votes(study, "alias", Winner.TIE, 4, topic="Code")
    member.group = Group.objects.create(name="Support")
    member.save()
    vote_for(member, study, MODELS, times=2)
    Voter.objects.filter(pk=alias.pk).update(linked_to=member.voters.get())
    filters = [Filter(topic=study.topics.get(name="Code").pk), Filter(group=member.group_id), Filter(period="2019-05")]
    found = fit_slices(study, load_votes(study), [*filters, Filter(period="7d")])
    assert [each.result.votes for each in found.values()] == [4, 6, 3, 2]
