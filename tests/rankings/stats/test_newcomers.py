from rankings.stats.figures import NewcomerTrust
from rankings.stats.newcomers import cross_validate
from rankings.stats.pooling import fit_pooled
from scenes.simulations.newcomers import errors
from scenes.simulations.teams import Team


def test_a_newcomers_topics_predict_their_ranking():
    team, predicted, ideal = errors(2, topic=0.6)
    assert team - predicted > 0.6 * (team - ideal)


def test_a_newcomers_writing_predicts_their_ranking():
    team, predicted, _ = errors(2, topic=0, style=0.8)
    assert predicted < 0.8 * team


def test_useless_clues_do_no_harm():
    team, predicted, _ = errors(2, topic=0)
    assert predicted < 1.02 * team


def test_nothing_is_trusted_with_too_few_people_to_check_it():
    table = Team.draw(0, people=4, topics=4, topic=1).random_votes(40)
    assert cross_validate(fit_pooled(table), {}) == NewcomerTrust()
