"""What the Delete button beside a task will remove, in the words that its author is asked to confirm."""

from dataclasses import dataclass

from voting.models import Ballot
from voting.tasks.privacy import is_unvoted_rematch


@dataclass(frozen=True)
class Deletion:
    label: str
    question: str
    is_of_one_comparison: bool = False


COMPARISON = Deletion(
    "Delete this comparison",
    "Delete this comparison for good, with its two answers and any follow-ups that you sent only to these two models? "
    "The task stays, and so does every conversation that you voted on.",
    is_of_one_comparison=True,
)
TRIAL = Deletion(
    "Delete test",
    "Delete this test for good, with its messages, files, answers and note? "
    "Your instructions stay, and any vote on it still counts.",
)
SHARED_TASK = Deletion(
    "Delete task",
    "Delete this shared task for good, with its messages, files, every model’s answers and everyone’s comments? "
    "It also leaves the study’s prompts, and any blind test that drew it. Votes on it still count.",
)
TASK = Deletion(
    "Delete task",
    "Delete this task for good, with its messages, files, answers and note? Any vote on it still counts.",
)


def deletion_of(ballot: Ballot) -> Deletion:
    if ballot.kind == Ballot.Kind.TRIAL:
        return TRIAL
    if not ballot.prompt.is_private:
        return SHARED_TASK
    if is_unvoted_rematch(ballot):
        return COMPARISON
    comparisons = ballot.prompt.ballots.filter(kind=Ballot.Kind.OWN_TASK).exclude(state=Ballot.State.WITHDRAWN).count()
    if comparisons == 1:
        return TASK
    return Deletion(
        "Delete task",
        f"Delete this task for good, with all {comparisons} of its comparisons and their messages, files, answers "
        "and notes? Votes on it still count.",
    )
