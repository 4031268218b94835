"""Offers in a study of so many models that listing every pair would keep other people's votes waiting."""

import random
from collections import defaultdict
from math import comb

from voting import queries
from voting.ballots.offers import Offer, find_offers, mark_spent, read_identically, texts_of
from voting.ballots.pairing import Pair, PairChooser, pair_of
from voting.models import Voter
from voting.queries import UsableAnswer

PAIRS_LISTED = 300


def draw_offer(voter: Voter, prompt_ids: list[int], chooser: PairChooser) -> Offer | None:
    """From the first of these prompts, or the first few. None if those are spent, and they are then marked so."""
    if listable := _listable(prompt_ids):
        offers = find_offers(voter, listable)
        return offers[chooser.choose(offers)] if offers else None
    offer = _draw_from(prompt_ids[0], voter, chooser)
    if not offer:
        mark_spent(voter, prompt_ids[0])
    return offer


def _listable(prompt_ids: list[int]) -> list[int]:
    """The first prompts, while their pairs are few. None is passed over, or those with many answers would come last."""
    pairs = 0
    for taken, prompt_id in enumerate(prompt_ids):
        pairs += comb(queries.count_answers(prompt_id), 2)
        if pairs > PAIRS_LISTED:
            return prompt_ids[:taken]
    return prompt_ids


def _draw_from(prompt_id: int, voter: Voter, chooser: PairChooser) -> Offer | None:
    answer_ids = queries.find_answer_ids(prompt_id)
    model_of = dict(zip(answer_ids.values(), answer_ids, strict=True))
    dealt = set()
    for left, right in queries.find_dealt_answers(voter, [prompt_id]):
        if left in model_of and right in model_of:
            dealt.add(pair_of(model_of[left], model_of[right]))
    for one, other in chooser.draw_among(answer_ids, ruled_out=dealt):
        pair = queries.read_usable_answers([answer_ids[one], answer_ids[other]])
        if len(pair) == 2 and not read_identically(*pair):
            return Offer(pair[0], pair[1], pair)
    return _search(prompt_id, dealt)


def _search(prompt_id: int, dealt: set[Pair]) -> Offer | None:
    """For when so few pairs are left, if any, that drawing does not find them."""
    answers = queries.find_usable_answers([prompt_id])
    if len(answers) < 2:
        return None
    answer_by = {answer.contestant_id: answer for answer in answers}
    barred_with = defaultdict(set, _twins(answers))
    for one, other in dealt:
        barred_with[one].add(other)
        barred_with[other].add(one)
    for one in random.sample(list(answer_by), len(answer_by)):
        if partners := answer_by.keys() - barred_with[one]:
            return Offer(answer_by[one], answer_by[random.choice(list(partners))], answers)
    return None


def _twins(answers: list[UsableAnswer]) -> dict[int, set[int]]:
    """For each model, those whose answer would read the same on a ballot, itself included."""
    texts = texts_of([answer.id for answer in answers])
    said = {answer.contestant_id: tuple(texts[answer.id]) for answer in answers}
    ending_with = defaultdict(set)
    starting_with = defaultdict(set)
    for model, replies in said.items():
        ending_with[replies].add(model)
        for turns in range(1, len(replies) + 1):
            starting_with[replies[:turns]].add(model)
    twins = {}
    for model, replies in said.items():
        shorter = [ending_with[replies[:turns]] for turns in range(1, len(replies))]
        twins[model] = starting_with[replies].union(*shorter)
    return twins
