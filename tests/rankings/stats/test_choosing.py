"""In each deck the ballot to avoid comes first, since equal ballots are listed in the deck's order."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.special import expit

from rankings.stats.choosing import BallotChooser, Deck, usual_styles
from rankings.stats.pooling import fit_pooled
from rankings.stats.table import PERCENTILES, STYLE_FEATURES, JudgeScores
from tests.rankings.stats.tables import table_of

USUAL = (100, 101)  # The words of A's and B's answers. With equal ones they would look identical.


def style_of(words):
    return (6 * words, *[0] * (len(STYLE_FEATURES) - 1))


def deck_of(answer_words, *, prompt_words=None, models="AB"):
    """From each prompt's name and the words of each model's answer to it."""
    words = np.array(list(answer_words.values()), float)
    style = np.array([[style_of(each) for each in row] for row in words])
    style[np.isnan(words)] = np.nan
    return Deck(
        prompts=tuple(answer_words),
        topics=(None,) * len(words),
        models=tuple(models),
        style=style,
        answer_words=words,
        prompt_words=np.array(prompt_words or [20] * len(words), float),
        length_percentile=np.full(len(words), PERCENTILES // 2),
    )


def vote(voter, prompt, winner, words=USUAL, *, swapped=False):
    sides = [("A", style_of(words[0])), ("B", style_of(words[1]))]
    (left, left_style), (right, right_style) = sides[::-1] if swapped else sides
    return (voter, left, right, "model_a" if winner == left else "model_b", prompt, None, left_style, right_style)


def team_votes(prompt, winners, words=USUAL):
    """One colleague for each letter of `winners`. They take the sides two by two."""
    return [vote(f"colleague {at}", prompt, winner, words, swapped=at % 4 > 1) for at, winner in enumerate(winners)]


def chooser_for(votes, deck, head_start=None):
    table = table_of(votes, models=deck.models, voters=["u"])
    return BallotChooser(fit_pooled(replace(table, head_start=head_start)), deck)


def shortlist(votes, deck, head_start=None):
    return dict(chooser_for(votes, deck, head_start).for_voters(["u"]))["u"]


def names(deck, places):
    return [deck.prompts[place] for place in places]


def test_a_model_that_answered_only_the_long_tasks_is_not_called_wordy():
    none = np.nan
    deck = deck_of({"short": (100, 200, none, none), "long": (1000, 2000, 1000, none)}, models="ABCD")
    length = {model: style[0] for model, style in usual_styles(deck.models, deck.style).items()}
    assert length.keys() == {"A", "B", "C"}
    assert length["C"] == pytest.approx(length["A"], abs=0.01)
    assert length["B"] - length["A"] == pytest.approx(np.log(2), abs=0.01)


def test_of_equal_ballots_the_shortest_comes_first():
    deck = deck_of({"long": (900, 909), "middling": (300, 303), "short": USUAL})
    for found in (shortlist([], deck), chooser_for([], deck).for_newcomer()):
        assert names(deck, found.any_pair) == ["short", "middling", "long"]
        assert names(deck, found.by_pair[0])[0] == "short"


def test_the_prompt_has_to_be_read_too():
    deck = deck_of({"essay": USUAL, "question": USUAL}, prompt_words=[2000, 20])
    assert names(deck, shortlist([], deck).any_pair) == ["question", "essay"]


def test_a_pair_of_terse_models_is_dealt_more_than_a_pair_of_wordy_ones():
    deck = deck_of({"only": (900, 909, *USUAL)}, models="ABCD")
    chooser = chooser_for([], deck)
    weights = dict(zip(chooser.pairs, chooser.for_newcomer().weights, strict=True))
    assert weights["C", "D"] > 2 * weights["A", "B"] > 0
    assert sum(weights.values()) == pytest.approx(1)


def test_the_words_expected_are_those_of_listed_and_of_random_ballots():
    deck = deck_of({number: (1000, 1010) if number < 20 else USUAL for number in range(40)})
    found = shortlist([], deck)
    assert found.listed_words == pytest.approx(221)
    assert found.random_words == pytest.approx((221 + 2030) / 2)


def test_a_ballot_on_which_all_colleagues_agreed_gives_way_to_a_longer_one_that_split_them():
    votes = team_votes("foregone", "A" * 40) + team_votes("open", "AB" * 20)
    for number in range(10):
        votes += team_votes(number, "BA"[number % 2] * 40)
    deck = deck_of({"foregone": USUAL, "open": (110, 111)})
    assert names(deck, shortlist(votes, deck).any_pair)[0] == "open"


def test_where_all_votes_rest_on_two_lucky_prompts_a_fresh_one_is_worth_more_words():
    votes = team_votes("worn", "AB" * 30) + team_votes("lucky", "AAAAAAAAAB" * 6)
    deck = deck_of({"worn": USUAL, "fresh": (130, 131)})
    assert names(deck, shortlist(votes, deck).any_pair)[0] == "fresh"


@pytest.mark.parametrize(("trust", "first"), [(1, "close"), (0, "lopsided")])
def test_a_big_gap_in_a_judges_scores_is_avoided_only_if_people_agree_with_that_judge(trust, first):
    random = np.random.default_rng(0)
    gaps = random.normal(0, 2, 600)
    winners = np.where(random.random(len(gaps)) < expit(trust * gaps), "A", "B")
    votes = [vote(f"colleague {at % 20}", at, winner, swapped=at % 3 == 0) for at, winner in enumerate(winners)]
    by_answer = {(prompt, "A"): gap for prompt, gap in [*enumerate(gaps), ("lopsided", 4), ("close", 0)]}
    deck = deck_of({"lopsided": USUAL, "close": (150, 151)})
    found = shortlist(votes, deck, JudgeScores({"A": 0, "B": 0}, by_answer))
    assert names(deck, found.any_pair)[0] == first


@pytest.mark.parametrize(("seen", "unseen"), [("A longer", "B longer"), ("B longer", "A longer")])
def test_whoever_has_only_seen_one_model_write_more_is_next_shown_it_writing_less(seen, unseen):
    words = {"A longer": (150, 100), "B longer": (100, 150)}
    votes = []
    for number in range(20):
        winners = ("ABAB", "BABA", "ABBA", "BAAB")[number // 2 % 4] * 3
        votes += team_votes(number, winners, words[(seen, unseen)[number % 2]])
    votes += [vote("u", f"own {at}", winner, words[seen], swapped=at % 4 > 1) for at, winner in enumerate("AB" * 8)]
    deck = deck_of({seen: words[seen], unseen: words[unseen]})
    assert names(deck, shortlist(votes, deck).any_pair)[0] == unseen


def test_a_prompt_that_someone_has_voted_on_is_listed_only_for_others():
    deck = deck_of({"voted": USUAL, "fresh": (900, 909)})
    found = dict(chooser_for([vote("u", "voted", "A"), vote("v", "elsewhere", "B")], deck).for_voters())
    assert names(deck, found["u"].any_pair) == names(deck, found["u"].by_pair[0]) == ["fresh"]
    assert names(deck, found["v"].any_pair) == ["voted", "fresh"]


def test_someone_left_out_of_the_teams_result_still_gets_a_list_of_their_own():
    deck = deck_of({"voted": USUAL, "fresh": (900, 909)})
    fit = fit_pooled(table_of([vote("u", "voted", "A"), vote("v", "fresh", "B")]), excluded={"u"})
    found = dict(BallotChooser(fit, deck).for_voters())
    assert names(deck, found["u"].any_pair) == ["fresh"]


def test_whoever_has_voted_on_every_prompt_has_no_list_but_still_has_weights():
    found = shortlist([vote("u", "only", "A")], deck_of({"only": (*USUAL, 102)}, models="ABC"))
    assert not found.any_pair
    assert not any(found.by_pair.values())
    assert min(found.weights) > 0
    assert found.listed_words == found.random_words


def test_neither_a_missing_answer_nor_two_that_look_identical_are_listed():
    deck = deck_of({"missing": (10, np.nan), "identical": (10, 10), "whole": USUAL})
    found = shortlist([], deck)
    assert names(deck, found.any_pair) == names(deck, found.by_pair[0]) == ["whole"]
    assert found.random_words == pytest.approx(221)
