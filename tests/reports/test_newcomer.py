"""The report of someone who has not voted."""

from reports.team.excluding import exclude_voter
from scenes.making import MODELS, run_jobs
from studies.lifecycle import close_study
from tests.rankings.scenes import add_votes, text_of


def test_it_does_not_deny_the_votes_of_an_excluded_colleague(study, member, colleague, admin):
    assert "Nobody has voted yet." in text_of(member, "me/")
    exclude_voter(add_votes(study, colleague, MODELS), reason="Away", by=admin)
    run_jobs()
    assert "You have not voted yet, and no votes count for the team." in text_of(member, "me/")


def test_a_closed_study_promises_no_ranking_for_a_first_vote(study, member, admin):
    assert "appears after the first vote" in text_of(member, "me/")
    close_study(study, by=admin)
    text = text_of(member, "me/")
    assert "appears after the first vote" not in text
    assert "The study is closed" in text
