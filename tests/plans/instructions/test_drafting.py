from collections import Counter

import pytest

from plans.instructions.drafting import draft
from rankings.boards import Board, Results
from rankings.picks import picks_of
from rankings.stats.figures import Estimate
from rankings.stats.taste import Picks
from scenes.making import make_study, next_ballot, run_jobs
from tests.judges.verdicts import RIVAL, add_votes
from voting.ballots.casting import cast_vote
from voting.voters import voter_for


def drafted(picks, **taste):
    estimates = {name: Estimate(value, value, value, clear=True) for name, value in taste.items()}
    board = Board({}, votes=40, taste=estimates)
    return " ".join(f"{line.text} {line.because}" for line in draft(board, picks))


@pytest.mark.parametrize(
    ("shorter", "longer", "words"), [(12, 0, "Be brief"), (6, 0, "6 of the 6 votes"), (3, 13, "Be thorough")]
)
def test_a_lopsided_count_is_enough_for_a_line_on_length(shorter, longer, words):
    assert words in drafted(Picks(shorter, longer))


@pytest.mark.parametrize(("shorter", "longer"), [(0, 0), (5, 0), (9, 3), (55, 45)])
def test_a_count_that_chance_could_give_drafts_nothing(shorter, longer):
    assert drafted(Picks(shorter, longer)) == ""


def test_measured_taste_is_drafted_and_outranks_the_count():
    text = drafted(Picks(shorter=20, longer=2), length=40, lists=-30, bold=1)
    assert "Be thorough" in text
    assert "running text" in text
    assert "brief" not in text
    assert "bold" not in text


def test_reasons_count_when_they_are_given_often_and_do_not_conflict():
    text = drafted(Picks(reasons=Counter(accurate=5, tone=1, concise=4), with_reasons=10))
    assert "Check your facts" in text
    assert "“More concise” as a reason in 4 votes" in text
    assert "tone" not in text
    assert drafted(Picks(reasons=Counter(concise=5, thorough=4), with_reasons=9)) == ""


def test_picks_come_from_a_persons_own_and_linked_votes_that_had_a_winner(member):
    study = make_study()
    voter = voter_for(member, study)
    add_votes(study, "Old self", RIVAL, "LLT", by_judge=False)
    add_votes(study, "Stranger", RIVAL, "WWWW", by_judge=False)
    study.voters.filter(name="Old self").update(linked_to=voter)
    ballot = next_ballot(member, study)
    longer = "left" if ballot.left.contestant.position > ballot.right.contestant.position else "right"
    cast_vote(ballot, longer, reasons=["thorough"])
    expected = Picks(2, 1, Counter(thorough=1), 1)
    assert picks_of(Results(study), [voter.pk])[voter.pk] == expected
    run_jobs()
    assert picks_of(Results(study), [voter.pk]) == {voter.pk: expected}
