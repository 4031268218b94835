import pytest

from exchange.importing.storing.bundles import store_bundle
from exchange.readers.records import AnswerRow, Bundle, PromptRow
from scenes.making import MODELS, add_answers, make_study, run_jobs, signed_in, vote_for
from voting.models import Ballot, PairPriorities, Vote
from voting.reading_time import ReadingTime, pace_from, reading_time
from voting.voters import voter_for

STEADY = [(300, 60.0), (150, 30.0), (600, 120.0)]  # 300 words a minute.


@pytest.fixture
def long_study(db):
    """A pair is 80 words of prompt and twice 200 of answer: two minutes at the usual pace."""
    study = make_study(prompts=0)
    prompts = [PromptRow(turns=(f"Q{number:04} " + "query " * 79,)) for number in range(8)]
    answers = [
        AnswerRow(prompt, model, (f"word{number} " * 200,), "")
        for prompt in prompts
        for number, model in enumerate(MODELS)
    ]
    store_bundle(study, Bundle(answers=answers), name="answers")
    return study


@pytest.mark.parametrize("odd", [(300, 900.0), (300, 86_400.0), (20, 1.0), (600, 5.0), (300, 0.0)])
def test_breaks_and_clicks_do_not_move_a_pace_even_if_most_votes_are_such(odd):
    assert pace_from(STEADY + [odd] * 10) == 300
    assert pace_from(STEADY[:2] + [odd] * 10) is None


def test_one_slow_vote_does_not_move_a_pace():
    assert pace_from([*STEADY, (2000, 2000.0)]) == 300


@pytest.mark.parametrize("seconds_to_decide", [0, 10, 25])
def test_a_pace_from_mostly_short_pairs_foretells_the_time_that_such_pairs_take(seconds_to_decide):
    lengths = [10, 60, 790, 60, 40]
    seconds = [seconds_to_decide + words / 4 for words in lengths]
    pace = pace_from(zip(lengths, seconds, strict=True))
    assert 60 * sum(lengths) / pace == pytest.approx(sum(seconds))


@pytest.mark.parametrize(("words", "minutes"), [(5, 1), (480, 10), (2030, 40)])
def test_minutes_are_rounded_and_never_nought(words, minutes):
    assert ReadingTime(words, None).minutes_for(5) == minutes


@pytest.mark.parametrize("path", ["/", "/studies/demo/vote/"])
def test_a_newcomer_is_told_the_time_from_the_real_lengths(member, long_study, path):
    page = signed_in(member).get(path).text
    assert "The next 5 votes take about 10 minutes." in page
    assert "The goal is about 40 minutes away." in page


def test_a_study_with_nothing_to_deal_promises_no_time(member):
    make_study(prompts=0)
    assert "minute" not in signed_in(member).get("/").text


def test_a_pause_goes_by_what_the_voter_will_be_dealt_and_their_own_pace(member, long_study):
    vote_for(member, long_study, MODELS, times=5)
    Ballot.objects.update(words=200)
    Vote.objects.update(seconds=120)
    PairPriorities.objects.update_or_create(voter=voter_for(member, long_study), defaults={"weights": {"words": 140}})
    page = signed_in(member).get("/studies/demo/vote/").text
    assert "The next 5 votes take about 7 minutes." in page
    assert "your own pace" in page


def test_once_colleagues_have_voted_their_ballots_give_the_length_but_not_the_pace(colleague, long_study):
    vote_for(colleague, long_study, MODELS, times=20)
    Ballot.objects.update(words=150)
    Vote.objects.update(seconds=120)
    assert reading_time(long_study, None) == ReadingTime(150, None)


def test_the_list_of_studies_tells_a_newcomer_the_same_time_as_their_first_pair(member, long_study):
    add_answers(long_study, range(8), MODELS)
    at_random = reading_time(long_study, None)
    run_jobs()
    before_opening = reading_time(long_study, None)
    assert before_opening == reading_time(long_study, voter_for(member, long_study))
    assert before_opening.words < at_random.words / 2
