"""Dealing the next ballot from a study's prompt sets. The work does not grow with the number of votes."""

import random

from django.db import transaction

from voting import queries
from voting.ballots import shortlists
from voting.ballots.lengths import prompt_length, task_words
from voting.ballots.offers import Offer, find_offers, find_round_offer
from voting.ballots.pairing import Pair, PairChooser, pair_of, shuffled
from voting.ballots.wide_offers import draw_offer
from voting.models import Ballot, Matchup, Voter
from voting.rounds import RoundProgress, round_progress
from voting.topic_limits import is_within_limits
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
    in_round = round_progress(voter)
    if in_round and in_round.left and (asked := _deal_for_round(voter, in_round)):
        return asked
    if waiting := _waiting_ballot(voter):
        return waiting
    chooser = PairChooser(voter)
    wanted = _wanted_pair(voter, chooser)
    if wanted and (listed := _deal_from_shortlist(voter, chooser, wanted)):
        return listed
    while prompt_ids := _unseen_prompts(voter) or _least_seen_prompts(voter):
        if chooser.has_many_models:
            if offer := draw_offer(voter, prompt_ids, chooser):
                return _deal(offer, voter, chooser)
        elif offers := find_offers(voter, prompt_ids):
            return _deal_one_of(offers, voter, chooser, wanted)
    return None


def _deal_for_round(voter: Voter, progress: RoundProgress) -> Ballot | None:
    """None if its pair has run out of prompts, and the voter then owes no more."""
    if waiting := _waiting_ballot(voter, progress):
        return waiting
    if offer := find_round_offer(voter, progress):
        return _deal(offer, voter, PairChooser(voter))
    Matchup.objects.filter(pk=progress.matchup.pk).update(votes_asked=progress.votes)
    return None


def _waiting_ballot(voter: Voter, in_round: RoundProgress | None = None) -> Ballot | None:
    """Given a round, one that was waiting before it goes on waiting until the round's votes are cast.

    So does one on a topic that the voter is not dealt now. Withdrawn, an undone pair would escape `finality`.
    """
    if not queries.has_waiting_ballot(voter):
        return None
    waiting = voter.ballots.filter(state=Ballot.State.OPEN, kind=Ballot.Kind.PROMPT_SET)
    # After an undo two are waiting, and the one dealt again comes first.
    for ballot in waiting.select_related("prompt", "left__contestant", "right__contestant").order_by("-dealt_at"):
        if not is_within_limits(ballot):
            continue
        models = [ballot.left.contestant, ballot.right.contestant]
        if in_round and in_round.is_about(ballot) and ballot.prompt.is_in_play:
            return ballot
        if not ballot.prompt.is_dealable or any(model.retired_at for model in models):
            Ballot.objects.filter(pk=ballot.pk).update(state=Ballot.State.WITHDRAWN)
        elif not in_round or ballot.dealt_at > in_round.matchup.asked_at:
            return ballot
    return None


def _wanted_pair(voter: Voter, chooser: PairChooser) -> Pair | None:
    """None when a random task is due, which is drawn before its pair."""
    if chooser.has_many_models:  # Any shortlists are from before they came.
        return None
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
    # Limits and topics change in many ways that raise no revision, so a search within limits is never remembered.
    if not queries.topic_limits(voter):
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
    return _deal(offers[chooser.choose(offers, wanted)], voter, chooser)


def _deal(offer: Offer, voter: Voter, chooser: PairChooser) -> Ballot:
    left, right = shuffled(offer.one, offer.other)
    prompt, topic = queries.read_prompt(left.prompt_id)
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
    ballot.topic = topic
    queries.store_ballot(ballot, chooser.tally_with(pair_of(left.contestant_id, right.contestant_id)))
    return ballot
