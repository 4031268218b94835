"""People vote five at a time, with a pause after each sitting. Nothing is stored: the votes and ballots say it all."""

from dataclasses import dataclass

from django.utils import timezone

from studies.models import Study
from voting import queries
from voting.ballots.dealing import deal_ballot
from voting.models import Ballot, Voter
from voting.reading_time import reading_time
from voting.rounds import has_just_finished_round, round_progress
from voting.voters import Progress, progress_of

VOTES_A_SITTING = 5


@dataclass(frozen=True)
class Sitting:
    """The sitting that the next vote belongs to."""

    done: int
    size: int

    @property
    def left(self) -> int:
        return self.size - self.done

    @property
    def place(self) -> int:
        """Of the next vote, from 1."""
        return self.done + 1


def sitting_at(progress: Progress) -> Sitting:
    """One sitting ends at the goal, even if that makes it short, and later ones count from there."""
    if progress.reached:
        return Sitting((progress.votes - progress.target) % VOTES_A_SITTING, VOTES_A_SITTING)
    done = progress.votes % VOTES_A_SITTING
    return Sitting(done, min(VOTES_A_SITTING, done + progress.left))


def round_sitting(voter: Voter) -> Sitting | None:
    """The votes that a round asks for are a sitting of their own. None if they owe none."""
    progress = round_progress(voter)
    return Sitting(progress.votes, progress.asked) if progress and progress.left else None


@dataclass(frozen=True)
class MinutesLeft:
    sitting: int
    goal: int  # 0 once it is reached.
    is_own_pace: bool


def minutes_left(study: Study, voter: Voter | None, progress: Progress) -> MinutesLeft | None:
    """None if the study has nothing to deal them."""
    if voter and has_run_out(study, voter):
        return None
    time = reading_time(study, voter)
    if not time:
        return None
    return MinutesLeft(
        sitting=time.minutes_for(sitting_at(progress).left),
        goal=0 if progress.reached else time.minutes_for(progress.left),
        is_own_pace=time.own_words_a_minute is not None,
    )


def is_paused(voter: Voter) -> bool:
    """Whether their last vote ended a sitting, and they have been shown no pair since. Mid-sitting, no query."""
    if round_sitting(voter):
        return False
    if has_just_finished_round(voter):
        return queries.is_last_vote_latest_step(voter)
    progress = progress_of(voter)
    if sitting_at(progress).done or not progress.votes or not voter.study.is_open:
        return False
    return queries.is_last_vote_latest_step(voter) and not has_run_out(voter.study, voter)


def has_run_out(study: Study, voter: Voter) -> bool:
    """Whether the dealer has looked for another pair and found none, or their topics leave it nowhere to look."""
    if voter.saw_all_at_pairs_revision != study.pairs_revision:
        if not queries.topic_limits(voter):
            return False
        if queries.find_unseen_prompts(voter, start=0, end=1, limit=1):
            return False
    return not queries.find_least_seen_prompts(voter, limit=1) and not queries.has_waiting_ballot(voter)


def end_pause(voter: Voter) -> Ballot | None:
    """Deal the next sitting's first pair. None if there is no pause, so it is safe to repeat."""
    ballot = deal_ballot(voter) if is_paused(voter) else None
    if ballot:
        # After an undo or an own task, it may have waited through the pause, which is not reading time.
        Ballot.objects.filter(pk=ballot.pk).update(dealt_at=timezone.now())
    return ballot
