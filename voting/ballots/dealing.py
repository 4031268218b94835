"""Dealing the next ballot from a study's prompt sets. The work does not grow with the number of votes."""

import random
from collections import defaultdict
from itertools import combinations
from typing import NamedTuple

from django.db import transaction
from django.db.models import F

from jobs.sql import Statement, execute, fetch, insert, marks
from studies.models import Prompt
from voting.ballots.pairing import Pair, PairChooser, pair_of, shuffled
from voting.models import Ballot, Voter
from voting.voters import lock

# Where models have answered different prompts, the wanted pair is more likely to be among several.
PROMPTS_CONSIDERED = 8

ANY_WAITING = "SELECT 1 FROM voting_ballot WHERE voter_id = %s AND state = 'open' AND kind = 'prompt_set'"
# Whoever shared a task knows who wrote its answers, so is never dealt it.
# Given NOT EXISTS, PostgreSQL would join every prompt instead of stopping at the first few.
UNSEEN_PROMPTS = f"""
    SELECT p.id FROM studies_prompt p
    WHERE p.study_id = %s AND p.is_dealable AND p.place >= %s AND p.place < %s AND COALESCE(p.author_id, 0) <> %s
      AND COALESCE((SELECT 1 FROM voting_exposure e WHERE e.voter_id = %s AND e.prompt_id = p.id), 0) < 1
    ORDER BY p.place LIMIT {PROMPTS_CONSIDERED}"""
LEAST_SEEN_PROMPTS = f"""
    SELECT e.prompt_id, e.times FROM voting_exposure e JOIN studies_prompt p ON p.id = e.prompt_id
    WHERE e.voter_id = %s AND p.is_dealable AND COALESCE(e.spent_at_stock, -1) <> %s
    ORDER BY e.times, e.last_at LIMIT {PROMPTS_CONSIDERED}"""
USABLE_ANSWERS = """
    SELECT a.id, a.prompt_id, a.contestant_id, a.usable_turns
    FROM studies_answer a JOIN studies_contestant c ON c.id = a.contestant_id
    WHERE a.prompt_id IN ({}) AND a.usable_turns > 0 AND c.retired_at IS NULL AND c.owner_id IS NULL"""
DEALT_PAIRS = """
    SELECT left_id, right_id FROM voting_ballot WHERE voter_id = %s AND prompt_id IN ({}) AND state <> 'withdrawn'"""
COUNT_EXPOSURE = """
    INSERT INTO voting_exposure (voter_id, prompt_id, times, last_at) VALUES (%s, %s, 1, %s)
    ON CONFLICT (voter_id, prompt_id) DO UPDATE SET times = voting_exposure.times + 1, last_at = excluded.last_at"""


class Side(NamedTuple):
    answer: int
    prompt: int
    contestant: int
    turns: int


@transaction.atomic
def deal_ballot(voter: Voter) -> Ballot | None:
    """The ballot that waits for this voter, else a new one; None when they have seen every pair or voting is over."""
    if not voter.study.is_open:
        return None
    lock(voter)
    if execute(ANY_WAITING, voter.pk) and (ballot := _waiting_ballot(voter)):
        return ballot
    while prompt_ids := _unseen_prompts(voter) or _least_seen_prompts(voter):
        if offers := _unseen_pairs(voter, prompt_ids):
            chooser = PairChooser(voter)
            pair = chooser.choose(offers)
            return _deal(voter, *shuffled(*offers[pair]), tally=chooser.tally(pair))
    return None


def _waiting_ballot(voter: Voter) -> Ballot | None:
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
    if voter.saw_all_at_stock == voter.study.stock:
        return []
    start = random.random()
    for places in ((start, 1), (0, start)):
        if rows := execute(UNSEEN_PROMPTS, voter.study_id, *places, voter.person_id, voter.pk):
            return [prompt_id for (prompt_id,) in rows]
    voter.saw_all_at_stock = voter.study.stock
    voter.save(update_fields=["saw_all_at_stock"])
    return []


def _least_seen_prompts(voter: Voter) -> list[int]:
    rows = execute(LEAST_SEEN_PROMPTS, voter.pk, voter.study.stock)
    # The older half, so that the last prompt of one round is not the first of the next.
    return [prompt_id for prompt_id, times in rows[: max(1, len(rows) // 2)] if times == rows[0][1]]


def _unseen_pairs(voter: Voter, prompt_ids: list[int]) -> dict[Pair, tuple[Side, Side]]:
    """For each pair of contestants, its unseen answers to the earliest of these prompts. Marks the spent prompts."""
    sides = defaultdict(list)
    for side in map(Side._make, execute(USABLE_ANSWERS.format(marks(prompt_ids)), *prompt_ids)):
        sides[side.prompt].append(side)
    seen = {pair_of(*row) for row in execute(DEALT_PAIRS.format(marks(prompt_ids)), voter.pk, *prompt_ids)}

    offers: dict[Pair, tuple[Side, Side]] = {}
    for prompt_id in prompt_ids:
        fresh = [(a, b) for a, b in combinations(sides[prompt_id], 2) if pair_of(a.answer, b.answer) not in seen]
        if not fresh:
            voter.exposures.update_or_create(prompt_id=prompt_id, defaults={"spent_at_stock": voter.study.stock})
        for a, b in fresh:
            offers.setdefault(pair_of(a.contestant, b.contestant), (a, b))
    return offers


def _deal(voter: Voter, left: Side, right: Side, *, tally: Statement) -> Ballot:
    prompt, turns = fetch(Prompt, "id = %s", left.prompt), min(left.turns, right.turns)
    assert prompt is not None
    ballot = Ballot(voter=voter, prompt=prompt, left_id=left.answer, right_id=right.answer, turns=turns)
    insert(ballot, tally, (COUNT_EXPOSURE, voter.pk, left.prompt, ballot.dealt_at))
    return ballot
