"""Dealing the next ballot from a study's prompt sets. The work does not grow with the number of votes."""

import random
from collections import defaultdict
from itertools import combinations

from django.db import transaction
from django.db.models import F

from voting import queries
from voting.ballots.pairing import Pair, PairChooser, pair_of, shuffled
from voting.models import Ballot, Voter
from voting.voters import lock

# Where models have answered different prompts, the wanted pair is more likely to be among several.
PROMPTS_CONSIDERED = 8

Offers = dict[Pair, tuple[queries.UsableAnswer, queries.UsableAnswer]]


@transaction.atomic
def deal_ballot(voter: Voter) -> Ballot | None:
    """The ballot that waits for this voter, else a new one; None when they have seen every pair or voting is over."""
    lock(voter)
    if not voter.study.is_open:
        return None
    if waiting := _waiting_ballot(voter):
        return waiting
    while prompt_ids := _unseen_prompts(voter) or _least_seen_prompts(voter):
        if offers := _unseen_pairs(voter, prompt_ids):
            return _deal_one_of(offers, voter)
    return None


def _waiting_ballot(voter: Voter) -> Ballot | None:
    if not queries.has_waiting_ballot(voter):
        return None
    waiting = voter.ballots.filter(state=Ballot.State.OPEN, kind=Ballot.Kind.PROMPT_SET).annotate(
        left_retired=F("left__contestant__retired_at"), right_retired=F("right__contestant__retired_at")
    )
    # After an undo two are waiting, and the one dealt again comes first.
    for ballot in waiting.select_related("prompt").order_by("-dealt_at"):
        if ballot.prompt.is_dealable and not (ballot.left_retired or ballot.right_retired):
            return ballot
        Ballot.objects.filter(pk=ballot.pk).update(state=Ballot.State.WITHDRAWN)
    return None


def _unseen_prompts(voter: Voter) -> list[int]:
    if voter.saw_all_at_pairs_revision == voter.study.pairs_revision:
        return []
    place = random.random()
    for start, end in ((place, 1), (0, place)):
        if prompt_ids := queries.find_unseen_prompts(voter, start=start, end=end, limit=PROMPTS_CONSIDERED):
            return prompt_ids
    voter.saw_all_at_pairs_revision = voter.study.pairs_revision
    voter.save(update_fields=["saw_all_at_pairs_revision"])
    return []


def _least_seen_prompts(voter: Voter) -> list[int]:
    rows = queries.find_least_seen_prompts(voter, limit=PROMPTS_CONSIDERED)
    if not rows:
        return []
    _, fewest = rows[0]
    # So that the last prompt of one round is not the first of the next.
    older_half = rows[: max(1, len(rows) // 2)]
    return [prompt_id for prompt_id, times in older_half if times == fewest]


def _unseen_pairs(voter: Voter, prompt_ids: list[int]) -> Offers:
    """For each pair of contestants, its unseen answers to the earliest of these prompts. Marks the spent prompts."""
    answers_to = defaultdict(list)
    for answer in queries.find_usable_answers(prompt_ids):
        answers_to[answer.prompt_id].append(answer)
    dealt = {pair_of(left, right) for left, right in queries.find_dealt_answers(voter, prompt_ids)}

    offers: Offers = {}
    for prompt_id in prompt_ids:
        is_spent = True
        for one, other in combinations(answers_to[prompt_id], 2):
            if pair_of(one.id, other.id) not in dealt:
                is_spent = False
                offers.setdefault(pair_of(one.contestant_id, other.contestant_id), (one, other))
        if is_spent:
            spent = {"spent_at_pairs_revision": voter.study.pairs_revision}
            voter.exposures.update_or_create(prompt_id=prompt_id, defaults=spent)
    return offers


def _deal_one_of(offers: Offers, voter: Voter) -> Ballot:
    chooser = PairChooser(voter)
    pair = chooser.choose(offers)
    left, right = shuffled(*offers[pair])
    ballot = Ballot(
        voter=voter,
        prompt=queries.read_prompt(left.prompt_id),
        left_id=left.id,
        right_id=right.id,
        turns=min(left.turns, right.turns),
    )
    queries.store_ballot(ballot, chooser.tally_with(pair))
    return ballot
