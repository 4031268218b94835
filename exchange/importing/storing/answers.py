"""Adding a file's answers to a study's. What a model has said already is never overwritten."""

from collections.abc import Iterable, Sequence
from itertools import takewhile

from exchange.importing.storing.drafts import AnswerDraft, Named, PromptDraft, ReplyDraft
from exchange.readers.problems import Notice
from exchange.readers.records import AnswerRow
from studies.models import Answer, Reply, Status
from studies.style import measure_style

# These say nothing of what the model would have written, so a file's answer may take their place.
LOST = (Status.FAILED, Status.CANCELLED, Status.FILTERED)
# Nothing here will finish an answer that was exported while it was being written.
STATUSES = {status: status for status in Status.values} | {Status.PENDING: Status.CANCELLED}


class AnswerIndex:
    def __init__(self, prompts: dict[int, PromptDraft], contestants: Iterable[Named], warnings: list[Notice]) -> None:
        """Loads the stored answers of these contestants only."""
        self._warnings = warnings
        stored = _stored_answers(prompts, contestants)
        self._answers = {(answer.prompt, answer.contestant): answer for answer in stored}
        self._reported: set[AnswerDraft] = set()
        self.new: list[AnswerDraft] = []
        self.changed: set[AnswerDraft] = set()
        self.scores: dict[tuple[str, AnswerDraft], float] = {}  # By scorer, for new and stored answers alike.

    def find(self, prompt: PromptDraft, contestant: Named) -> AnswerDraft | None:
        return self._answers.get((prompt, contestant))

    def add(self, prompt: PromptDraft, contestant: Named, row: AnswerRow) -> AnswerDraft | None:
        """The study's answer with these replies, or None if the model has answered this prompt differently."""
        answer = self.find(prompt, contestant)
        if not answer:
            answer = AnswerDraft(prompt, contestant)
            self._answers[prompt, contestant] = answer
            self.new.append(answer)
        elif STATUSES.get(row.status) in LOST:
            return answer
        elif answer.stored_status == Status.PENDING:
            self._report(
                answer, row, f"{contestant.name} is answering this prompt right now, so this answer is left out."
            )
            return None
        kept = list(takewhile(lambda reply: reply.status not in LOST, answer.replies))
        if not _agree(kept, row.replies):
            self._report(
                answer, row, f"{contestant.name} already has a different answer to this prompt, which is kept."
            )
            return None
        further = row.replies[len(kept) :]
        replaces_nothing = len(kept) == len(answer.replies)
        if further and (replaces_nothing or any(text.strip() for text in further)):
            answer.replies = kept + [_reply(row, index) for index in range(len(kept), len(row.replies))]
            if answer.pk:
                self.changed.add(answer)
        if row.score is not None:
            self.scores.setdefault((row.scorer, answer), row.score)
        return answer

    def _report(self, answer: AnswerDraft, row: AnswerRow, message: str) -> None:
        if answer not in self._reported:
            self._reported.add(answer)
            self._warnings.append(Notice(f"{row.where}: {message}"))


def _stored_answers(prompts: dict[int, PromptDraft], contestants: Iterable[Named]) -> Iterable[AnswerDraft]:
    by_pk = {contestant.pk: contestant for contestant in contestants if contestant.pk}
    answers = Answer.objects.filter(contestant__in=by_pk)
    stored = {}
    for pk, prompt, contestant, status in answers.values_list("pk", "prompt", "contestant", "status"):
        if prompt in prompts:
            stored[pk] = AnswerDraft(prompts[prompt], by_pk[contestant], pk, status)
    replies = Reply.objects.filter(answer__contestant__in=by_pk).order_by("answer", "turn")
    for answer, text, status in replies.values_list("answer", "text", "status").iterator():
        if answer in stored:
            stored[answer].replies.append(ReplyDraft(text, status))
    return stored.values()


def _agree(replies: Sequence[ReplyDraft], texts: Sequence[str]) -> bool:
    """Whether the turns that both have are the same, but for the spacing that a spreadsheet may change."""
    return all(old.text == new or old.text.split() == new.split() for old, new in zip(replies, texts, strict=False))


def _reply(row: AnswerRow, index: int) -> ReplyDraft:
    text = row.replies[index]
    reply = ReplyDraft(text, Status.COMPLETE if text.strip() else Status.EMPTY, measure_style(text))
    if index == len(row.replies) - 1:  # A file describes the answer as a whole.
        reply.latency_ms = row.latency_ms
        reply.cost = row.cost
        if row.status != Status.COMPLETE:
            reply.status = STATUSES.get(row.status, reply.status)
    return reply
