"""Dealing the next ballot from a study's prompt sets. The work does not grow with the number of votes."""

import random

from django.db import transaction
from django.db.models import F

from voting import queries
from voting.ballots import shortlists
from voting.ballots.lengths import prompt_length, task_words
from voting.ballots.offers import Offer, find_offers
from voting.ballots.pairing import Pair, PairChooser, shuffled
from voting.models import Ballot, Voter
from voting.voters import lock

# Where models have answered different prompts, the wanted pair is more likely to be among several.
PROMPTS_CONSIDERED = 8
LISTED_PROMPTS_CONSIDERED = 3


@transaction.atomic
def deal_ballot(voter: Voter) -> Ballot | None:
    """The ballot that waits for this voter, else a new one; None when they have seen every pair or voting is over."""
    lock(voter)
    if not voter.study.is_open:
        return None
    if waiting := _waiting_ballot(voter):
        return waiting
    chooser = PairChooser(voter)
    wanted = _wanted_pair(voter, chooser)
    if wanted and (listed := _deal_from_shortlist(voter, chooser, wanted)):
        return listed
    while prompt_ids := _unseen_prompts(voter) or _least_seen_prompts(voter):
        if offers := find_offers(voter, prompt_ids):
            return _deal_one_of(offers, voter, chooser, wanted)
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


def _wanted_pair(voter: Voter, chooser: PairChooser) -> Pair | None:
    """None when a random task is due, which is drawn before its pair."""
    if _has_seen_all(voter) or not shortlists.is_due(chooser.priorities, dealt=chooser.dealt):
        return None
    return chooser.draw_wanted()


def _deal_from_shortlist(voter: Voter, chooser: PairChooser, wanted: Pair) -> Ballot | None:
    """None when no listed prompt offers the pair, as when the voter has got ahead of the job that writes the lists."""
    listed = shortlists.listed_prompts(chooser.priorities, wanted)
    unseen = queries.find_unseen_among(voter, listed)
    prompt_ids = [prompt_id for prompt_id in listed if prompt_id in unseen][:LISTED_PROMPTS_CONSIDERED]
    offers = find_offers(voter, prompt_ids) if prompt_ids else {}
    return _deal_one_of(offers, voter, chooser, wanted) if wanted in offers else None


def _has_seen_all(voter: Voter) -> bool:
    return voter.saw_all_at_pairs_revision == voter.study.pairs_revision


def _unseen_prompts(voter: Voter) -> list[int]:
    if _has_seen_all(voter):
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


def _deal_one_of(offers: dict[Pair, Offer], voter: Voter, chooser: PairChooser, wanted: Pair | None) -> Ballot:
    pair = chooser.choose(offers, wanted)
    offer = offers[pair]
    left, right = shuffled(offer.one, offer.other)
    prompt = queries.read_prompt(left.prompt_id)
    turns = min(len(left.lengths), len(right.lengths))
    asked = prompt_length(prompt, turns)
    typical_words = task_words(asked, [sum(answer.lengths) for answer in offer.all_answers])
    ballot = Ballot(
        voter=voter,
        prompt=prompt,
        left_id=left.id,
        right_id=right.id,
        turns=turns,
        words=task_words(asked, [sum(left.lengths[:turns]), sum(right.lengths[:turns])]),
        length_percentile=shortlists.length_percentile(chooser.priorities, typical_words),
        usual_style_gap=shortlists.usual_style_gap(chooser.priorities, left.contestant_id, right.contestant_id),
    )
    queries.store_ballot(ballot, chooser.tally_with(pair))
    return ballot
