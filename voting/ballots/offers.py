"""The ballots that some prompts still have to offer a voter."""

from collections import defaultdict
from itertools import combinations
from typing import NamedTuple

from voting import queries
from voting.ballots.pairing import Pair, pair_of
from voting.models import Voter
from voting.queries import UsableAnswer


class Offer(NamedTuple):
    one: UsableAnswer
    other: UsableAnswer
    all_answers: list[UsableAnswer]  # To their prompt.


def find_offers(voter: Voter, prompt_ids: list[int]) -> dict[Pair, Offer]:
    """For each pair of contestants, its unseen answers to the earliest of these prompts. Marks the spent prompts."""
    answers_to = defaultdict(list)
    for answer in queries.find_usable_answers(prompt_ids):
        answers_to[answer.prompt_id].append(answer)
    dealt = {pair_of(left, right) for left, right in queries.find_dealt_answers(voter, prompt_ids)}

    offers: dict[Pair, Offer] = {}
    for prompt_id in prompt_ids:
        answers = answers_to[prompt_id]
        ruled_out = dealt | _identical_pairs(answers)
        is_spent = True
        for one, other in combinations(answers, 2):
            if pair_of(one.id, other.id) not in ruled_out:
                is_spent = False
                offers.setdefault(pair_of(one.contestant_id, other.contestant_id), Offer(one, other, answers))
        if is_spent:
            spent = {"spent_at_pairs_revision": voter.study.pairs_revision}
            voter.exposures.update_or_create(prompt_id=prompt_id, defaults=spent)
    return offers


def _identical_pairs(answers: list[UsableAnswer]) -> set[Pair]:
    """The ids of answers that would read the same on a ballot. Texts are read only where their lengths match."""
    by_length = defaultdict(list)
    for answer in answers:
        by_length[answer.lengths[0]].append(answer.id)
    suspects = [answer_id for alike in by_length.values() if len(alike) > 1 for answer_id in alike]
    if not suspects:
        return set()
    texts = defaultdict(list)
    for answer_id, text in queries.read_usable_texts(suspects):
        texts[answer_id].append(text.strip())
    identical = set()
    for one, other in combinations(texts, 2):
        turns = min(len(texts[one]), len(texts[other]))
        if texts[one][:turns] == texts[other][:turns]:
            identical.add(pair_of(one, other))
    return identical
