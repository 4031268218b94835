import json
from collections import Counter
from itertools import combinations

from scenes.making import MODELS, make_study, next_ballot, run_jobs, vote_for
from voting.ballots.casting import cast_vote
from voting.ballots.pairing import PairChooser, pack_priorities, pair_key
from voting.models import PairPriorities
from voting.voters import voter_for


def shares(person, study, priorities, models):
    voter = voter_for(person, study)
    PairPriorities.objects.create(voter=voter, weights=priorities)
    chooser = PairChooser(voter)
    drawn = Counter(chooser.choose(combinations(models, 2)) for _ in range(2000))
    return {pair: count / 2000 for pair, count in drawn.items()}


def test_the_likeliest_pair_is_dealt_most_but_is_never_a_safe_guess(member, study):
    pairs = list(combinations(range(4), 2))
    found = shares(member, study, pack_priorities(pairs, [0.95] + [0.01] * 5), range(4))
    assert 0.43 < found[0, 1] < 0.57
    assert set(found) == set(pairs)


def test_a_model_added_since_the_priorities_were_written_is_dealt_at_once(member, study):
    found = shares(member, study, pack_priorities(list(combinations(range(9), 2)), [1] * 36), range(10))
    assert 0.43 < sum(share for pair, share in found.items() if 9 in pair) < 0.57


def test_a_row_stays_small_with_many_models():
    pairs = list(combinations(range(1000, 1100), 2))
    packed = pack_priorities(pairs, [1 / (1 + at) for at in range(len(pairs))])
    assert len(json.dumps(packed)) < 4000
    assert packed["rest"] > 0


def test_a_pair_that_runs_out_gives_way_to_the_rest(member, study):
    pairs = list(combinations(study.contestants.values_list("pk", flat=True), 2))
    PairPriorities.objects.create(voter=voter_for(member, study), weights=pack_priorities(pairs, [1, 0, 0]))
    while ballot := next_ballot(member, study):
        cast_vote(ballot, "tie")
    assert study.votes.count() == 12


def test_someone_new_starts_with_pairs_among_the_teams_leaders(member, colleague):
    models = (*MODELS, "Fourth", "Fifth")
    study = make_study(prompts=8, models=models)
    vote_for(colleague, study, models, times=60)
    run_jobs()
    ids = list(study.contestants.values_list("pk", flat=True))
    for person in (member, colleague):
        weights = PairPriorities.objects.get(voter=voter_for(person, study)).weights["pairs"]
        assert weights[pair_key(*ids[:2])] > weights[pair_key(*ids[-2:])] > 0
