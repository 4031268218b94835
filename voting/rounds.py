"""Who still owes votes in a round. Nothing is counted up: a round's votes are those on its pairs since it opened."""

from collections.abc import Collection
from dataclasses import dataclass

from django.db.models import Count, Q, QuerySet

from studies.access import people_in
from studies.answering.planning import answerable_prompts
from studies.models import Prompt, Study
from voting.models import Ballot, Matchup, Round, Vote, Voter
from voting.models.votes import VoteQuerySet

VOTES_A_ROUND = 5


@dataclass(frozen=True)
class RoundProgress:
    """One person's."""

    matchup: Matchup
    votes: int

    @property
    def asked(self) -> int:
        return self.matchup.votes_asked

    @property
    def left(self) -> int:
        return max(self.asked - self.votes, 0)

    @property
    def models(self) -> set[int]:
        """The ids of the two contestants."""
        return {self.matchup.round.challenger_id, self.matchup.present_id}

    def is_about(self, ballot: Ballot) -> bool:
        return {ballot.left.contestant_id, ballot.right.contestant_id} == self.models


def votes_owed(study: Study) -> dict[int, int]:
    """By person id, for those who still owe some. Empty unless people are voting in a round."""
    round_ = study.rounds.filter(state=Round.State.VOTING).first()
    if not round_:
        return {}
    return {person_id: each.left for person_id, each in everyones_progress(round_).items() if each.left}


def everyones_progress(round_: Round) -> dict[int, RoundProgress]:
    """By person id, for those who were asked and still take part."""
    matchups = list(round_.matchups.filter(votes_asked__gt=0, person__in=people_in(round_.study)))
    votes = count_round_votes(round_, matchups)
    return {matchup.person_id: RoundProgress(matchup, votes[matchup.person_id]) for matchup in matchups}


def count_round_votes(round_: Round, matchups: Collection[Matchup]) -> dict[int, int]:
    """By person id."""
    counts = _votes_on_challenger(round_).values_list("voter__person", "left", "right").annotate(Count("pk"))
    votes = {(person_id, left, right): count for person_id, left, right, count in counts}
    by_person = {}
    for matchup in matchups:
        on_the_left = votes.get((matchup.person_id, round_.challenger_id, matchup.present_id), 0)
        on_the_right = votes.get((matchup.person_id, matchup.present_id, round_.challenger_id), 0)
        by_person[matchup.person_id] = on_the_left + on_the_right
    return by_person


def round_progress(voter: Voter) -> RoundProgress | None:
    """None unless a round asks them for votes. In a study without one, no query."""
    if not (voter.is_in_round and voter.person_id):
        return None
    return round_progress_of(voter.person_id, voter.study_id)


def round_progress_of(person_id: int, study_id: int) -> RoundProgress | None:
    """For someone who may have no voter yet."""
    asked = Matchup.objects.filter(round__study=study_id, round__state=Round.State.VOTING, votes_asked__gt=0)
    matchup = asked.filter(person=person_id).select_related("round").first()
    return RoundProgress(matchup, _round_votes(matchup).count()) if matchup else None


def has_just_finished_round(voter: Voter) -> bool:
    """Whether their last vote was the last that a round asked of them."""
    progress = round_progress(voter)
    if not progress or progress.votes != progress.asked:
        return False
    return _round_votes(progress.matchup).order_by("pk").last() == voter.votes.order_by("pk").last()


def _round_votes(matchup: Matchup) -> VoteQuerySet:
    against_present = Q(left=matchup.present_id) | Q(right=matchup.present_id)
    return _votes_on_challenger(matchup.round).filter(against_present, voter__person=matchup.person_id)


def prompts_answered_by(study: Study, models: Collection[int]) -> QuerySet[Prompt]:
    """Those on which a round can compare these contestants."""
    prompts = answerable_prompts(study)
    for model in models:
        prompts = prompts.filter(answers__contestant=model, answers__usable_turns__gt=0)
    return prompts


def _votes_on_challenger(round_: Round) -> VoteQuerySet:
    since = Vote.objects.ranked().filter(study=round_.study_id, pk__gt=round_.after_vote, source=Vote.Source.PERSON)
    return since.filter(Q(left=round_.challenger_id) | Q(right=round_.challenger_id))
