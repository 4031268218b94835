"""Adding a file's answers to a study's. What a model has said already is never overwritten."""

from collections.abc import Iterable, Sequence

from exchange.importing.storing.drafts import AnswerDraft, Named, PromptDraft, ReplyDraft
from exchange.readers.cells.reasoning import take_reasoning
from exchange.readers.problems import Notice
from exchange.readers.records import AnswerRow
from providers.tools import ToolCall
from studies.answers import style_of
from studies.models import Answer, Reply, Status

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

    def version_answered(self, prompt: PromptDraft, contestant: Named, row: AnswerRow) -> PromptDraft:
        """A file may hold an answer that the study has already, to an earlier version of its prompt."""
        if prompt.previous:
            for version in prompt.versions():
                answer = self.find(version, contestant)
                if answer and answer.replies and _agree(answer.replies, row):
                    return version
        return prompt

    def add(self, prompt: PromptDraft, contestant: Named, row: AnswerRow) -> AnswerDraft | None:
        """The study's answer with these replies, or None if the model has answered this prompt differently."""
        if prompt.is_erased:
            return None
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
        kept = _replies_to_keep(answer, row)
        if not _agree(kept, row):
            self._report(
                answer, row, f"{contestant.name} already has a different answer to this prompt, which is kept."
            )
            return None
        if any(calls and not reply.calls for reply, calls in zip(kept, row.tool_calls, strict=False)):
            self._report(answer, row, f"{contestant.name} has this answer already, without tool calls, which is kept.")
        further = row.replies[len(kept) :]
        says_more = any(text.strip() for text in further) or any(row.tool_calls[len(kept) :])
        replaces_nothing = len(kept) == len(answer.replies)
        if further and (replaces_nothing or says_more):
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
    for answer, text, status, called in replies.values_list("answer", "text", "status", "tool_calls").iterator():
        if answer in stored:
            calls = tuple(map(ToolCall.from_stored, called or ()))
            stored[answer].replies.append(ReplyDraft(text, status, calls=calls))
    return stored.values()


def _replies_to_keep(answer: AnswerDraft, row: AnswerRow) -> list[ReplyDraft]:
    kept = []
    for index, reply in enumerate(answer.replies):
        lost_its_calls = reply.status == Status.EMPTY and _calls_of(row, index)  # Release 0.1 stored such a reply.
        if reply.status in LOST or lost_its_calls:
            break
        kept.append(reply)
    return kept


def _calls_of(row: AnswerRow, index: int) -> tuple[ToolCall, ...]:
    return row.tool_calls[index] if index < len(row.tool_calls) else ()


def _agree(replies: Sequence[ReplyDraft], row: AnswerRow) -> bool:
    """Calls are compared only where both have some, since a file may leave them out."""
    for reply, calls in zip(replies, row.tool_calls, strict=False):
        if reply.calls and calls and _tidied(reply.calls) != _tidied(calls):
            return False
    return same_texts(replies, row.replies)


def _tidied(calls: Sequence[ToolCall]) -> list[list[str]]:
    return [call.spelled_out.split() for call in calls]


def same_texts(replies: Sequence[ReplyDraft], texts: Sequence[str]) -> bool:
    """Whether the turns that both have are the same, but for the spacing that a spreadsheet may change."""
    return all(_is_same_text(old.text, new) for old, new in zip(replies, texts, strict=False))


def _is_same_text(stored: str, given: str) -> bool:
    """Release 0.1 stored an imported answer with its think tags."""
    return stored == given or take_reasoning(stored).text.split() == take_reasoning(given).text.split()


def _reply(row: AnswerRow, index: int) -> ReplyDraft:
    text = row.replies[index]
    calls = _calls_of(row, index)
    status = Status.COMPLETE if calls or text.strip() else Status.EMPTY
    reply = ReplyDraft(text, status, style_of(text, calls), calls=calls)
    if index < len(row.reasoning):
        reply.reasoning = row.reasoning[index]
    if index == len(row.replies) - 1:  # A file describes the answer as a whole.
        reply.latency_ms = row.latency_ms
        reply.cost = row.cost
        is_cut_before_a_word = row.status == Status.TRUNCATED and status == Status.EMPTY
        if row.status != Status.COMPLETE and not is_cut_before_a_word:
            reply.status = STATUSES.get(row.status, reply.status)
    return reply
