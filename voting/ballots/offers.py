"""The ballots that some prompts still have to offer a voter."""

import random
from collections import defaultdict
from itertools import combinations
from typing import NamedTuple

from voting import queries
from voting.ballots.pairing import Pair, pair_of
from voting.models import Ballot, Voter
from voting.queries import UsableAnswer
from voting.rounds import RoundProgress, prompts_answered_by
from voting.topic_limits import prompts_for


class Offer(NamedTuple):
    one: UsableAnswer
    other: UsableAnswer
    all_answers: list[UsableAnswer]  # To their prompt. Among very many models, only these two.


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
            mark_spent(voter, prompt_id)
    return offers


def mark_spent(voter: Voter, prompt_id: int) -> None:
    spent = {"spent_at_pairs_revision": voter.study.pairs_revision}
    voter.exposures.update_or_create(prompt_id=prompt_id, defaults=spent)


def find_round_offer(voter: Voter, progress: RoundProgress) -> Offer | None:
    """The round's two models, even a retired one, on a random prompt among those that the voter has seen least.

    Random, since a verdict for a whole group needs the luck of single answers to average out.
    """
    prompts = prompts_answered_by(voter.study, progress.models).exclude(author=voter.person_id)
    prompt_ids = list(prompts_for(voter, prompts).values_list("pk", flat=True))
    times_seen = dict(voter.exposures.values_list("prompt", "times"))
    random.shuffle(prompt_ids)
    prompt_ids.sort(key=lambda prompt_id: times_seen.get(prompt_id, 0))
    standing = voter.ballots.exclude(state=Ballot.State.WITHDRAWN)
    on_this_pair = standing.filter(left__contestant__in=progress.models, right__contestant__in=progress.models)
    dealt = set(on_this_pair.values_list("prompt", flat=True))
    for prompt_id in prompt_ids:
        if prompt_id not in dealt and (offer := offer_between(progress.models, prompt_id)):
            return offer
    return None


def offer_between(models: set[int], prompt_id: int) -> Offer | None:
    """None unless both of these contestants have answered, and differently."""
    answers = queries.find_usable_answers([prompt_id], models)
    pair = [answer for answer in answers if answer.contestant_id in models]
    if len(pair) == 2 and not read_identically(*pair):
        return Offer(pair[0], pair[1], answers)
    return None


def read_identically(one: UsableAnswer, other: UsableAnswer) -> bool:
    return bool(_identical_pairs([one, other]))


def texts_of(answer_ids: list[int]) -> dict[int, list[str]]:
    """What a ballot would show of each answer, turn by turn."""
    texts = defaultdict(list)
    for answer_id, reply in queries.read_usable_texts(answer_ids):
        texts[answer_id].append(reply.spelled_out.strip())
    return texts


def _identical_pairs(answers: list[UsableAnswer]) -> set[Pair]:
    """The ids of answers that would read the same on a ballot. Texts are read only where their lengths match."""
    by_length = defaultdict(list)
    for answer in answers:
        by_length[answer.lengths[0]].append(answer.id)
    suspects = [answer_id for alike in by_length.values() if len(alike) > 1 for answer_id in alike]
    if not suspects:
        return set()
    texts = texts_of(suspects)
    identical = set()
    for one, other in combinations(texts, 2):
        turns = min(len(texts[one]), len(texts[other]))
        if texts[one][:turns] == texts[other][:turns]:
            identical.add(pair_of(one, other))
    return identical
