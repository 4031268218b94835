"""The reasons and comment that a voter gives with a vote."""

from dataclasses import dataclass, field

from django.db import transaction

from studies.models import Prompt
from studies.reasons import label_of
from studies.revisions import mark_changed
from voting.models import Ballot, Battle
from voting.voters import lock


@dataclass(frozen=True)
class Explanation:
    reasons: list[str] = field(default_factory=list)
    comment: str = ""

    def __bool__(self) -> bool:
        return bool(self.reasons or self.comment)

    @property
    def labels(self) -> list[str]:
        return [label_of(reason) for reason in self.reasons]

    def beyond(self, other: "Explanation") -> "Explanation":
        """What this says and `other` does not."""
        reasons = [reason for reason in self.reasons if reason not in other.reasons]
        return Explanation(reasons, "" if self.comment in other.comment else self.comment)


def explanation_of(ballot: Ballot) -> Explanation:
    """For its own voter, who also reads the note on a task that they have shared. Empty if there is no vote."""
    vote = getattr(ballot, "vote", None)
    if not vote:
        return Explanation()
    is_task = ballot.kind != Ballot.Kind.PROMPT_SET
    note = ballot.battle.note if is_task else ""
    return Explanation(vote.reasons, vote.comment or note)


def undone_explanation(ballot: Ballot) -> Explanation:
    """What the voter had said of this pair, if it was dealt again by an undo."""
    # Found through the ballots, which are indexed by prompt. A search of the votes would read all of this voter's.
    on_this_prompt = Ballot.objects.filter(voter=ballot.voter_id, prompt=ballot.prompt_id)
    retracted = on_this_prompt.filter(left=ballot.left_id, right=ballot.right_id, vote__retracted_at__isnull=False)
    undone = retracted.order_by("vote__pk").values_list("vote__reasons", "vote__comment").last()
    return Explanation(*undone) if undone else Explanation()


@transaction.atomic
def add_explanation(ballot: Ballot, given: Explanation, *, is_correction: bool) -> None:
    """For a vote that is sent again with more to say. Only a correction may drop or replace anything."""
    lock(ballot.voter)
    is_open = ballot.voter.study.is_open
    prompt = Prompt.objects.select_for_update(no_key=True).only("erased_at", "is_private").get(pk=ballot.prompt_id)
    ballot = Ballot.objects.select_related("vote", "battle").get(pk=ballot.pk)
    if prompt.erased_at or ballot.state != Ballot.State.VOTED or not is_open:
        return
    stored = explanation_of(ballot)
    wanted = given if is_correction else _extended(stored, given)
    vote = ballot.vote
    vote.reasons = wanted.reasons
    is_shared_task = ballot.kind != Ballot.Kind.PROMPT_SET and not prompt.is_private
    if is_shared_task:
        Battle.objects.filter(pk=ballot.pk).update(note=wanted.comment)
    else:
        vote.comment = wanted.comment
    vote.save(update_fields=["reasons", "comment"])
    if wanted.reasons != stored.reasons:
        mark_changed(vote.study_id)


def _extended(stored: Explanation, given: Explanation) -> Explanation:
    reasons = stored.reasons + given.beyond(stored).reasons
    return Explanation(reasons, given.comment if stored.comment in given.comment else stored.comment)
