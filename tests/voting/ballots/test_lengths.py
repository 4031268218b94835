import pytest

from rankings.loading import load_votes
from scenes.making import make_study, next_ballot
from studies.style import CHARACTERS_A_WORD
from tests.voting.ballots.scenes import add_task, add_tasks, refit, topic_of, vote_on_everything
from voting.ballots.casting import cast_vote, undo_vote


def text(words):
    return "x" * CHARACTERS_A_WORD * words


@pytest.fixture
def empty_study(db):
    return make_study(prompts=0)


def test_a_ballots_words_are_those_of_its_context_its_prompt_and_its_own_two_answers(member, empty_study):
    add_task(empty_study, (text(10),), [(text(100),), (text(200),), (text(400),)], context=(("system", text(5)),))
    assert sorted(ballot.words for ballot in vote_on_everything(member, empty_study)) == [315, 515, 615]


def test_only_the_turns_on_the_ballot_count(member, empty_study):
    replies = [(text(100), text(1000)), (text(200), text(2000)), (text(400), "")]
    add_task(empty_study, (text(10), text(20)), replies)
    found = sorted((ballot.turns, ballot.words) for ballot in vote_on_everything(member, empty_study))
    assert found == [(1, 510), (1, 610), (2, 3330)]


def test_each_votes_place_among_the_studys_lengths_reaches_the_ranking(member, empty_study):
    for topic, words in (("Short", 10), ("Middling", 100), ("Long", 1000), ("Huge", 3000)):
        add_tasks(empty_study, topic, 1, words=words)
    refit(empty_study)
    ballots = vote_on_everything(member, empty_study)
    quarters = {(topic_of(ballot), ballot.length_percentile // 25) for ballot in ballots}
    assert quarters == {("Short", 0), ("Middling", 1), ("Long", 2), ("Huge", 3)}
    assert load_votes(empty_study).table.length_percentile.tolist() == [each.length_percentile for each in ballots]


def test_a_task_added_since_the_last_ranking_can_be_the_shortest_or_the_longest(member, empty_study):
    add_tasks(empty_study, "Middling", 2, words=100)
    refit(empty_study)
    add_tasks(empty_study, "Short", 1, words=10)
    add_tasks(empty_study, "Long", 1, words=1000)
    found = {topic_of(ballot): ballot.length_percentile for ballot in vote_on_everything(member, empty_study)}
    assert (found["Short"], found["Long"]) == (0, 99)


def test_a_ballot_has_no_percentile_while_the_dealer_favours_no_length(member, study):
    ballot = next_ballot(member, study)
    assert ballot.words > 0
    assert cast_vote(ballot, "left").length_percentile is None


def test_undo_keeps_what_the_ballot_noted(member, study):
    refit(study)
    first = next_ballot(member, study)
    cast_vote(first, "left")
    undo_vote(first)
    again = next_ballot(member, study)
    assert again.pk != first.pk
    assert again.words == first.words > 0
    assert first.length_percentile is not None
    assert first.usual_style_gap
    vote = cast_vote(again, "right")
    assert (vote.length_percentile, vote.usual_style_gap) == (first.length_percentile, first.usual_style_gap)
