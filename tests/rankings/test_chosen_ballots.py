"""The ranking job and the dealer together."""

from collections import Counter
from itertools import combinations

import pytest

from exchange.importing.storing.undoing import undo_import
from rankings import decks
from rankings.stats.choosing import KEPT_FOR_ANY_PAIR, MOST_MODELS
from scenes.making import MODELS, Api, add_live_models, make_study, next_ballot, run_jobs, signed_in
from scenes.providers.fake import Behaviour, FakeProvider
from studies.contestants import set_retired
from studies.models import Batch
from tests.voting.ballots.scenes import (
    add_tasks,
    names,
    possible_ballots,
    refit,
    topic_of,
    vote_in_step,
    vote_on_everything,
)
from tests.voting.battling import HTMX, answered
from voting.ballots.casting import cast_vote
from voting.ballots.pairing import pack_priorities, pair_key
from voting.ballots.shortlists import FIRST_RANDOM_TASK, RANDOM_TASK_EVERY
from voting.models import Ballot, PairPriorities
from voting.voters import voter_for

FOUR_MODELS = (*MODELS, "Fourth")


def short_and_long(*, short=12, long=24, models=MODELS):
    study = make_study(prompts=0)
    add_tasks(study, "Long", long, words=600, models=models)
    add_tasks(study, "Short", short, words=20, models=models)
    refit(study)
    return study


def priorities_of(person, study):
    return PairPriorities.objects.get(voter=voter_for(person, study)).weights


def set_priorities(person, study, weights):
    PairPriorities.objects.update_or_create(voter=voter_for(person, study), defaults={"weights": weights})


def favour(person, study, *pairs):
    """As if the job had found each of these pairs far more useful than the next, and than all others."""
    ids = dict(study.contestants.values_list("name", "pk"))
    weights = priorities_of(person, study)
    weights["pairs"] = dict.fromkeys(weights["pairs"], 1)
    for place, (one, other) in enumerate(reversed(pairs), 1):
        weights["pairs"][pair_key(ids[one], ids[other])] = 30**place
    set_priorities(person, study, weights)


def pair_shares(person, study):
    dealt = Counter(pair for _, pair in possible_ballots(person, study, 200))
    return {pair: count / dealt.total() for pair, count in dealt.items()}


def test_ballots_are_short_but_for_a_regular_few_on_random_tasks(member):
    study = short_and_long(short=3 * RANDOM_TASK_EVERY, long=100)
    ballots = vote_in_step(member, study, 3 * RANDOM_TASK_EVERY)
    long_at = [place for place, ballot in enumerate(ballots) if topic_of(ballot) == "Long"]
    assert {place % RANDOM_TASK_EVERY for place in long_at} == {FIRST_RANDOM_TASK}
    assert len(long_at) >= 2
    assert len({ballot.prompt_id for ballot in ballots}) == len(ballots)


def test_skipped_prompts_leave_the_shortlists(member):
    study = short_and_long(short=40, long=4)
    skipped = set()
    for _ in range(12):
        ballot = next_ballot(member, study)
        cast_vote(ballot, "skip")
        skipped.add(ballot.prompt_id)
    vote_in_step(member, study, 2)
    listed = priorities_of(member, study)["any_pair"]
    assert len(listed) == KEPT_FOR_ANY_PAIR
    assert skipped.isdisjoint(listed)


def test_a_task_is_not_listed_for_whoever_shared_it(member):
    study = short_and_long(short=4)
    short = study.prompts.filter(turns__0__startswith="Short")
    short.update(author=member)
    vote_in_step(member, study, 2)
    assert not short.filter(pk__in=priorities_of(member, study)["any_pair"]).exists()


def test_a_random_task_may_be_of_any_topic_and_length(member):
    study = make_study(prompts=0)
    for topic, words in (("Mail", 20), ("Code", 300), ("Contracts", 1000)):
        add_tasks(study, topic, 20, words=words)
    vote_in_step(member, study, FIRST_RANDOM_TASK)
    topics = Counter(topic for topic, _ in possible_ballots(member, study, 100))
    assert min(topics[topic] for topic in ("Mail", "Code", "Contracts")) >= 10


def test_the_words_that_the_job_expects_are_about_those_that_are_dealt(member):
    study = short_and_long(short=RANDOM_TASK_EVERY + 3, long=100)
    expected = priorities_of(member, study)["words"] * RANDOM_TASK_EVERY
    dealt = sum(ballot.words for ballot in vote_in_step(member, study, RANDOM_TASK_EVERY))
    assert dealt == pytest.approx(expected, rel=0.25)


def test_the_slower_job_keeps_the_lists_and_leaves_out_what_was_voted_on(member):
    study = short_and_long()
    voted = {ballot.prompt_id for ballot in vote_in_step(member, study, 2)}
    run_jobs()
    stored = priorities_of(member, study)
    listed = set(stored["any_pair"]).union(*stored["prompts"].values())
    assert listed
    assert not listed & voted


def test_the_likeliest_pair_takes_no_more_than_half(member):
    study = short_and_long()
    favour(member, study, MODELS[:2])
    assert 0.4 < pair_shares(member, study)[frozenset(MODELS[:2])] < 0.6


@pytest.mark.parametrize("retired_pair_leads", [False, True])
def test_no_pair_takes_more_than_half_when_a_listed_model_has_been_retired(member, retired_pair_leads):
    study = short_and_long(models=FOUR_MODELS)
    favourites = [FOUR_MODELS[:2], FOUR_MODELS[2:]]
    favour(member, study, *(favourites[::-1] if retired_pair_leads else favourites))
    set_retired(study.contestants.get(name="Fourth"), True)
    shares = pair_shares(member, study)
    assert shares.keys() == set(map(frozenset, combinations(MODELS, 2)))
    assert 0.4 < shares[frozenset(MODELS[:2])] < 0.6


def test_no_pair_takes_more_than_half_when_some_pairs_share_no_prompt(member):
    study = make_study(prompts=0)
    add_tasks(study, "Mail", 4, words=20, models=FOUR_MODELS[:2])
    add_tasks(study, "Code", 4, words=600, models=FOUR_MODELS[2:])
    refit(study)
    assert max(pair_shares(member, study).values()) < 0.6


def test_a_voter_who_gets_ahead_of_the_job_still_sees_every_prompt_before_any_again(member):
    ballots = vote_on_everything(member, short_and_long(short=4, long=10))
    assert len({ballot.prompt_id for ballot in ballots[:14]}) == 14
    assert len({frozenset((ballot.left_id, ballot.right_id)) for ballot in ballots}) == len(ballots) == 14 * 3


def test_listed_prompts_that_have_since_been_deleted_give_way_to_others(member, admin):
    study = short_and_long()
    assert priorities_of(member, study)["any_pair"]
    undo_import(Batch.objects.latest("pk"), by=admin)
    assert {topic for topic, _ in possible_ballots(member, study, 5)} == {"Long"}
    refit(study)
    run_jobs()
    assert set(priorities_of(member, study)["any_pair"]) <= set(study.prompts.values_list("pk", flat=True))


def test_a_listed_model_that_has_since_been_deleted_gives_way_to_others(member, admin):
    study = short_and_long()
    add_tasks(study, "Short", 12, words=20, models=["Fourth"])
    refit(study)
    favour(member, study, (MODELS[0], "Fourth"))
    undo_import(Batch.objects.latest("pk"), by=admin)
    assert not study.contestants.filter(name="Fourth").exists()
    assert all(pair < set(MODELS) for _, pair in possible_ballots(member, study, 10))


def test_nobody_is_dealt_a_listed_task_that_they_shared(member):
    study = short_and_long()
    study.prompts.filter(pk__in=priorities_of(member, study)["any_pair"]).update(author=member)
    assert all(ballot.prompt.author_id is None for ballot in vote_in_step(member, study, 2))


@pytest.mark.parametrize("has_job_run", [False, True])
def test_a_new_model_is_dealt_at_once_and_on_short_tasks(member, colleague, has_job_run):
    study = short_and_long()
    vote_in_step(colleague, study, 6)
    voter_for(member, study)
    add_tasks(study, "Short", 12, words=25, models=["Latecomer"])
    add_tasks(study, "Long", 24, words=610, models=["Latecomer"])
    if has_job_run:
        run_jobs()
    topics = [topic for topic, pair in possible_ballots(member, study, 60) if "Latecomer" in pair]
    assert len(topics) > 20
    assert set(topics) == {"Short"}


def test_priorities_from_before_there_were_shortlists_serve_until_the_job_runs(member):
    study = short_and_long()
    pairs = list(combinations(study.contestants.order_by("pk").values_list("pk", flat=True), 2))
    set_priorities(member, study, pack_priorities(pairs, [1, 1, 0]))
    assert {pair for _, pair in possible_ballots(member, study, 20)} == {
        frozenset((MODELS[0], other)) for other in MODELS[1:]
    }
    assert cast_vote(next_ballot(member, study), "left").length_percentile is None
    refit(study)
    assert next_ballot(member, study).length_percentile is not None


def test_a_study_of_own_tasks_alone_has_chosen_pairs_and_no_lists(transactional_db, member):
    study = make_study(prompts=0)
    with FakeProvider({name: Behaviour(f"Draft {at}.") for at, name in enumerate(MODELS)}) as provider:
        add_live_models(study, provider)
        api = Api(member)
        for task in ("my note", "my letter"):
            assert api.post(f"{answered(api, task)}/vote", choice="left").status_code == 200
            run_jobs()
    stored = priorities_of(member, study)
    assert len(stored["pairs"]) == 3
    assert "any_pair" not in stored
    assert list(study.votes.values_list("length_percentile", flat=True)) == [None, None]
    assert next_ballot(member, study) is None


@pytest.mark.parametrize(("count", "has_lists"), [(MOST_MODELS, True), (MOST_MODELS + 1, False)])
def test_with_very_many_models_only_pairs_are_chosen(member, count, has_lists):
    study = short_and_long(short=1, long=1, models=[f"Model {number}" for number in range(count)])
    (ballot,) = vote_in_step(member, study, 1)
    assert len(priorities_of(member, study)["models"]) == count
    assert (ballot.length_percentile is not None) == has_lists


def test_prompts_that_the_deck_has_no_room_for_are_dealt_too(member, monkeypatch):
    monkeypatch.setattr(decks, "MOST_PROMPTS", 4)
    study = short_and_long(short=4, long=4, models=MODELS[:2])
    assert len(priorities_of(member, study)["any_pair"]) == 4
    ballots = vote_in_step(member, study, 8)
    assert len({ballot.prompt_id for ballot in ballots}) == 8
    assert all(ballot.length_percentile is not None for ballot in ballots)


def test_where_models_answered_different_prompts_each_pair_is_listed_on_its_own(member):
    study = make_study(prompts=0)
    add_tasks(study, "Mail", 3, words=20, models=MODELS[:2])
    add_tasks(study, "Code", 3, words=25, models=MODELS[1:])
    add_tasks(study, "Alone", 1, words=5, models=MODELS[:1])
    refit(study)
    for key, prompt_ids in priorities_of(member, study)["prompts"].items():
        for model in key.split("-"):
            assert study.prompts.filter(pk__in=prompt_ids, answers__contestant=model).count() == len(prompt_ids)
    dealt = Counter((topic_of(ballot), names(ballot)) for ballot in vote_in_step(member, study, 6))
    assert dealt == {("Mail", frozenset(MODELS[:2])): 3, ("Code", frozenset(MODELS[1:])): 3}
    assert next_ballot(member, study) is None


def test_a_listed_ballot_looks_like_any_other(member):
    study = short_and_long()
    vote_in_step(member, study, 1)
    refit(study)
    ballot = next_ballot(member, study)
    assert topic_of(ballot) == "Short"
    browser = signed_in(member)
    api = Api(member)

    def seen():
        pages = [browser.get("/studies/demo/vote/", headers=headers).text for headers in ({}, HTMX)]
        assert all(str(ballot.pk) in page for page in pages)
        lines = [line for page in pages for line in page.splitlines() if "csrf" not in line.lower()]
        return lines, api.post("/studies/demo/ballots").json()

    with_lists = seen()
    PairPriorities.objects.all().delete()
    study.snapshots.update(first_pairs={})
    Ballot.objects.update(words=None, length_percentile=None)
    assert seen() == with_lists
