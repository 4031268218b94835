"""How many votes a round asks of each person: the usual number, unless fewer pairs are left for them."""

from collections import defaultdict
from collections.abc import Collection
from functools import cache

from django.db.models import Q
from django.utils import timezone

from voting.ballots.offers import offer_between
from voting.models import NO_LIMITS, TOPIC_OF_PROMPT, Ballot, Matchup, Round, Voter
from voting.rounds import VOTES_A_ROUND, count_round_votes, prompts_answered_by
from voting.topic_limits import limits_by_person

ROWS_AT_ONCE = 500


def set_quotas(round_: Round, matchups: Collection[Matchup]) -> None:
    """The caller holds a lock that keeps these people's votes out."""
    now = timezone.now()
    changed = []
    for matchup, quota in find_changed_quotas(round_, matchups):
        if quota > matchup.votes_asked:
            matchup.asked_at = now  # An ordinary pair that is waiting gives way.
        matchup.votes_asked = quota
        changed.append(matchup)
    Matchup.objects.bulk_update(changed, ["votes_asked", "asked_at"], batch_size=ROWS_AT_ONCE)


def revise_own_quota(voter: Voter) -> None:
    """For a locked voter who has got prompts back. Their next pair cannot wait for the sweep that revises all."""
    if not voter.is_in_round:
        return
    if round_ := voter.study.rounds.filter(state=Round.State.VOTING).first():
        set_quotas(round_, list(round_.matchups.filter(person=voter.person_id)))


def find_changed_quotas(round_: Round, matchups: Collection[Matchup]) -> list[tuple[Matchup, int]]:
    """Each with the number that it should ask for, which includes the votes cast in the round so far."""
    if not matchups:
        return []
    pairs_left = _count_pairs_left(round_, matchups)
    votes = count_round_votes(round_, matchups)
    changed = []
    for matchup in matchups:
        left = pairs_left[matchup.person_id]
        most = VOTES_A_ROUND if left else matchup.votes_asked
        quota = min(most, votes[matchup.person_id] + left)
        if quota != matchup.votes_asked:
            changed.append((matchup, quota))
    return changed


def _count_pairs_left(round_: Round, matchups: Collection[Matchup]) -> dict[int, int]:
    """By person id, up to a round's worth. It must agree with `find_round_offer`, or the round would wait in vain."""

    @cache
    def has_offer(prompt_id: int, rival: int) -> bool:
        return offer_between({round_.challenger_id, rival}, prompt_id) is not None

    prompts_of = {}
    for rival in {matchup.present_id for matchup in matchups} - {round_.challenger_id}:
        prompts = prompts_answered_by(round_.study, [round_.challenger_id, rival])
        prompts_of[rival] = list(prompts.values_list("pk", TOPIC_OF_PROMPT, "author"))
    limits_of = limits_by_person(round_.study)
    seen_by = _prompts_seen(round_)
    counts = {}
    for matchup in matchups:
        limits = limits_of.get(matchup.person_id, NO_LIMITS)
        seen = seen_by[matchup.person_id, matchup.present_id]
        count = 0
        for prompt_id, topic_id, author_id in prompts_of.get(matchup.present_id, ()):
            is_for_them = prompt_id not in seen and author_id != matchup.person_id and limits.allows(topic_id)
            if is_for_them and has_offer(prompt_id, matchup.present_id):
                count += 1
            if count == VOTES_A_ROUND:
                break
        counts[matchup.person_id] = count
    return counts


def _prompts_seen(round_: Round) -> defaultdict[tuple[int, int], set[int]]:
    """By person and the model that the challenger met."""
    challenger = round_.challenger_id
    voted = Ballot.objects.filter(voter__study=round_.study, state=Ballot.State.VOTED, kind=Ballot.Kind.PROMPT_SET)
    on_challenger = voted.filter(Q(left__contestant=challenger) | Q(right__contestant=challenger))
    rows = on_challenger.values_list("voter__person", "left__contestant", "right__contestant", "prompt")
    seen = defaultdict(set)
    for person_id, left, right, prompt_id in rows:
        rival = right if left == challenger else left
        seen[person_id, rival].add(prompt_id)
    return seen
