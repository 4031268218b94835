"""Adding a file's answers to a study's. What a model has said already is never overwritten."""

from collections.abc import Iterable, Sequence
from itertools import takewhile

from exchange.importing.storing.drafts import AnswerDraft, Named, PromptDraft, ReplyDraft
from exchange.readers.records import AnswerRow
from studies.models import Answer, Reply, Status
from studies.style import measure_style

# These say nothing of what the model would have written, so a file's answer may take their place.
LOST = (Status.FAILED, Status.CANCELLED, Status.FILTERED)
# Nothing here will finish an answer that was exported while it was being written.
STATUSES = {status: status for status in Status.values} | {Status.PENDING: Status.CANCELLED}


class AnswerIndex:
    def __init__(self, prompts: dict[int, PromptDraft], contestants: Iterable[Named], warnings: list[str]) -> None:
        """Loads the stored answers of these contestants only."""
        self._warnings = warnings
        names = {contestant.pk: contestant for contestant in contestants if contestant.pk}
        stored = {
            pk: AnswerDraft(prompts[prompt], names[contestant], pk, status)
            for pk, prompt, contestant, status in Answer.objects.filter(contestant__in=names).values_list(
                "pk", "prompt", "contestant", "status"
            )
            if prompt in prompts
        }
        replies = Reply.objects.filter(answer__contestant__in=names).order_by("answer", "turn")
        for answer, text, status in replies.values_list("answer", "text", "status").iterator():
            if answer in stored:
                stored[answer].replies.append(ReplyDraft(text, status))
        self._answers = {(answer.prompt, answer.contestant): answer for answer in stored.values()}
        self._reported: set[AnswerDraft] = set()
        self.new: list[AnswerDraft] = []
        self.changed: set[AnswerDraft] = set()
        self.scores: dict[tuple[str, AnswerDraft], float] = {}  # By scorer, for new and stored answers alike.

    def find(self, prompt: PromptDraft, contestant: Named) -> AnswerDraft | None:
        return self._answers.get((prompt, contestant))

    def add(self, prompt: PromptDraft, contestant: Named, row: AnswerRow) -> AnswerDraft | None:
        """The study's answer with these replies, or None if the model has answered this prompt differently."""
        if not (answer := self.find(prompt, contestant)):
            answer = self._answers[prompt, contestant] = AnswerDraft(prompt, contestant)
            self.new.append(answer)
        elif STATUSES.get(row.status) in LOST:
            return answer
        elif answer.stored_status == Status.PENDING:
            self._report(answer, row, "is answering this prompt right now, so this answer is left out")
            return None
        kept = list(takewhile(lambda reply: reply.status not in LOST, answer.replies))
        if not _agree(kept, row.replies):
            self._report(answer, row, "already has a different answer to this prompt, which is kept")
            return None
        fills_a_gap = len(kept) == len(answer.replies) or any(text.strip() for text in row.replies[len(kept) :])
        if len(row.replies) > len(kept) and fills_a_gap:
            answer.replies = kept + [_reply(row, index) for index in range(len(kept), len(row.replies))]
            if answer.pk:
                self.changed.add(answer)
        if row.score is not None:
            self.scores.setdefault((row.scorer, answer), row.score)
        return answer

    def _report(self, answer: AnswerDraft, row: AnswerRow, fact: str) -> None:
        if answer not in self._reported:
            self._reported.add(answer)
            self._warnings.append(f"{row.where}: {answer.contestant.name} {fact}.")


def _agree(replies: Sequence[ReplyDraft], texts: Sequence[str]) -> bool:
    """Whether the turns that both have are the same, but for the spacing that a spreadsheet may change."""
    return all(old.text == new or old.text.split() == new.split() for old, new in zip(replies, texts, strict=False))


def _reply(row: AnswerRow, index: int) -> ReplyDraft:
    text = row.replies[index]
    reply = ReplyDraft(text, Status.COMPLETE if text.strip() else Status.EMPTY, measure_style(text))
    if index == len(row.replies) - 1:  # A file describes the answer as a whole.
        reply.latency_ms, reply.cost = row.latency_ms, row.cost
        if row.status != Status.COMPLETE:
            reply.status = STATUSES.get(row.status, reply.status)
    return reply
