"""Folding a chat's tool calls and their results into the assistant's messages."""

from dataclasses import dataclass, replace
from itertools import groupby
from typing import Any, NamedTuple

from exchange.readers.cells.calls import check_call_count, check_calls, to_call
from exchange.readers.cells.nested import nested_value
from exchange.readers.cells.values import cell_text, to_text
from providers import conversations
from providers.tools import ToolCall

NOT_TEXT = "[A picture or sound, which was not imported.]"


class Message(NamedTuple):
    speaker: str
    text: str
    calls: tuple[ToolCall, ...] = ()

    @property
    def spelled_out(self) -> str:
        return conversations.Message(self.speaker, (conversations.TextPart(self.text),), self.calls).spelled_out


@dataclass(eq=False)
class _Step:
    call: ToolCall
    id: str
    speaker: str = "assistant"


class Trace:
    """Takes a chat's parts in order."""

    def __init__(self) -> None:
        self._events: list[Message | _Step] = []
        self._unanswered: list[_Step] = []
        self._latest: list[_Step] = []  # The calls that were made together most recently.
        self._count = 0
        self.has_stray_result = False

    def say(self, message: Message) -> None:
        self._events.append(message)

    def call(self, given: list[Any]) -> None:
        self._count += len(given)
        check_call_count(self._count)
        steps = [_Step(to_call(call), id_of(call)) for call in given]
        if not steps:
            return
        follows_a_call = bool(self._latest) and self._events[-1] is self._latest[-1]
        is_together = follows_a_call and all(step in self._unanswered for step in self._latest)
        self._latest = self._latest + steps if is_together else steps
        self._events += steps
        self._unanswered += steps

    def answer(self, content: Any, *, call_id: str = "", name: str = "") -> None:
        if step := self._step_for(call_id, name):
            self._settle(step, _result_text(content))
        else:
            self.has_stray_result = True

    def observe(self, content: Any) -> None:
        """ShareGPT may answer several calls at once, with a list that has a result for each."""
        waiting = self._waiting()
        results = nested_value(content)
        if len(waiting) > 1 and isinstance(results, list) and len(results) == len(waiting):
            for step, result in zip(waiting, results, strict=True):
                self._settle(step, _result_text(result))
        else:
            self.answer(content)

    def _waiting(self) -> list[_Step]:
        return [step for step in self._latest if step in self._unanswered]

    def _step_for(self, call_id: str, name: str) -> _Step | None:
        """By id; where either side has none, by name, or else by order."""
        waiting = self._waiting()
        if call_id:
            for step in (*waiting, *self._unanswered):  # Some servers use their ids again in each round.
                if step.id == call_id:
                    return step
            waiting = [step for step in waiting if not step.id]
        named = [step for step in waiting if step.call.name == name]
        return next(iter(named or waiting), None)

    def _settle(self, step: _Step, result: str) -> None:
        self._unanswered.remove(step)
        if result != conversations.NOT_RUN:  # Which is how Palate's own exports write the lack of one.
            step.call = replace(step.call, result=result)

    def messages(self) -> list[Message]:
        messages = []
        for _, events in groupby(self._events, key=lambda event: event.speaker):
            run = list(events)
            plain = [event for event in run if isinstance(event, Message)]
            messages += plain if len(plain) == len(run) else [_folded(run)]
        check_calls([call for message in messages for call in message.calls])
        return messages


def id_of(call: Any) -> str:
    return cell_text(call.get("id")) if isinstance(call, dict) else ""


def _folded(run: list[Message | _Step]) -> Message:
    """All that the assistant did between two other messages, as one."""
    calls: list[ToolCall] = []
    words: list[str] = []
    for event in run:
        if isinstance(event, _Step):
            calls.append(replace(event.call, said=_joined(words)))
            words = []
        else:
            calls += event.calls
            words.append(event.text)
    text = _joined(words)
    answered = [call for call in calls if call.result is not None]
    unanswered = [call for call in calls if call.result is None]
    if unanswered and not text and calls == answered + unanswered:  # As a live model's reply is stored.
        text = unanswered[0].said
        unanswered[0] = replace(unanswered[0], said="")
    return Message("assistant", text, (*answered, *unanswered))


def _joined(words: list[str]) -> str:
    return to_text("\n\n".join(filter(None, words)))


def _result_text(content: Any) -> str:
    """Content blocks give their text. Any other value is the result as it stands."""
    if isinstance(content, list) and content and all(map(_is_content_block, content)):
        content = "\n\n".join(cell_text(block.get("text", NOT_TEXT)) for block in content)
    return to_text(content)


def _is_content_block(item: Any) -> bool:
    if not isinstance(item, dict):
        return False
    kind = cell_text(item.get("type"))
    if kind.endswith("text"):
        return "text" in item
    is_media = "image" in kind or "audio" in kind
    return is_media and bool(item.keys() & {"source", "image_url", "input_audio", "data"})
