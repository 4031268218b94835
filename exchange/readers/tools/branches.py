"""A chat app's conversation is a tree, which forks wherever a message was edited or an answer made again."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field

from exchange.readers import limits
from exchange.readers.cells.reasoning import with_reasoning
from exchange.readers.files.documents import Record
from exchange.readers.tools.base import LeftOut, Remark

TOOL_STEPS = Remark("the steps with the app's own tools are left out, and the answers' words are kept.")
_OTHER_BRANCHES = Remark("earlier versions of edited messages and regenerated answers are left out.")
_NOT_TEXT = Remark("the conversation is left out from the first message whose picture or file the export lacks.")
_UNANSWERED = Remark("the conversation is left out from the first message that has no answer in words.")
_TOO_LONG = Remark(f"only the first {limits.TURNS} turns are read, which is the limit.")


@dataclass(eq=False)
class Node:
    """One message. One that the app does not show has no speaker."""

    parent: str
    speaker: str = ""
    text: str = ""
    reasoning: str = ""
    model: str = ""
    lacks_files: bool = False
    uses_tools: bool = False
    is_cut_off: bool = False


@dataclass
class _Turn:
    question: str
    replies: list[Node] = field(
        default_factory=list
    )  # One for each model, and first the one that the chat goes on from.


class Tree:
    def __init__(self, nodes: dict[str, Node], current: str, usual_model: str) -> None:
        """`current` is the id of the message that the app showed last."""
        self._usual_model = usual_model
        self._children: dict[Node | None, list[Node]] = defaultdict(list)
        for node in nodes.values():
            self._children[nodes.get(node.parent)].append(node)
        leaves = [node for node in nodes.values() if node not in self._children]
        last = nodes.get(current) or next(reversed(leaves), None)
        self._shown = _ancestry(nodes, last)
        self._unread = {node for node in nodes.values() if node.text and node not in self._shown}
        self._remarks: list[Remark] = []

    def rows(self) -> Iterator[Record | Remark]:
        turns = list(self._turns())
        if not turns and not self._remarks:
            raise LeftOut("left out, because the conversation has no message from the user.")
        context = [_message("system", node.text) for node in self._shown if node.speaker == "system" and node.text]
        models = {reply.model for turn in turns for reply in turn.replies}
        if len(models) == 1:
            questions = [turn.question for turn in turns]
            yield _row(context, questions, [turn.replies[0] for turn in turns])
        else:
            yield from _row_per_reply(context, turns)
        yield from self._remarks
        if self._unread:
            yield _OTHER_BRANCHES

    def _turns(self) -> Iterator[_Turn]:
        asked: list[str] = []
        questions = [node for node in self._shown if node.speaker == "user"]
        for number, question in enumerate(questions, start=1):
            if number > limits.TURNS or question.lacks_files:
                self._remarks.append(_NOT_TEXT if question.lacks_files else _TOO_LONG)
                return
            asked.append(question.text)
            following = self._next(question)
            if following and following.speaker == "user":
                continue
            replies = self._replies_to(question)
            if not replies or not any(map(str.strip, asked)):
                self._remarks.append(_UNANSWERED)
                return
            yield _Turn("\n\n".join(asked), replies)
            asked = []

    def _replies_to(self, question: Node) -> list[Node]:
        """Each model's: the one on show, else its newest. None at all if the chat went on from one without words."""
        newest_first = self._children[question][::-1]
        by_model: dict[str, Node] = {}
        for start in sorted(newest_first, key=lambda node: node not in self._shown):
            steps = self._steps_from(start)
            reply = self._joined(steps)
            if not reply.text and start in self._shown:
                return []
            if reply.text and reply.model not in by_model:
                by_model[reply.model] = reply
                self._unread.difference_update(steps)
                if reply.uses_tools:
                    self._remarks.append(TOOL_STEPS)
        return list(by_model.values())

    def _next(self, node: Node) -> Node | None:
        children = self._children[node]
        newest = children[-1] if children else None
        return next((child for child in children if child in self._shown), newest)

    def _steps_from(self, start: Node) -> list[Node]:
        """All that comes before the user speaks again."""
        steps = []
        node: Node | None = start
        while node and node.speaker != "user":
            steps.append(node)
            node = self._next(node)
        return steps

    def _joined(self, steps: list[Node]) -> Node:
        said = [step for step in steps if step.speaker == "assistant" and step.text.strip()]
        return Node(
            parent="",
            text="\n\n".join(step.text for step in said),
            reasoning="\n\n".join(step.reasoning for step in steps if step.reasoning),
            model=next((step.model for step in reversed(said) if step.model), self._usual_model),
            uses_tools=any(step.uses_tools for step in steps),
            is_cut_off=bool(said) and said[-1].is_cut_off,
        )


def _ancestry(nodes: dict[str, Node], last: Node | None) -> dict[Node, None]:
    """From the root down, as an ordered set. A damaged file may hold a loop."""
    upwards: dict[Node, None] = {}
    node = last
    while node and node not in upwards:
        upwards[node] = None
        node = nodes.get(node.parent)
    return dict.fromkeys(reversed(upwards))


def _row_per_reply(context: list[Record], turns: list[_Turn]) -> Iterator[Record]:
    """Where several models spoke, none wrote the whole chat. Each turn is a prompt, with all before it as context."""
    for turn in turns:
        for reply in turn.replies:
            yield _row(context, [turn.question], [reply])
        context = [*context, _message("user", turn.question), _message("assistant", turn.replies[0].text)]


def _row(context: list[Record], questions: list[str], replies: list[Node]) -> Record:
    row: Record = {
        "prompt": questions,
        "model": replies[0].model,
        "answer": [with_reasoning(reply.text, reply.reasoning) for reply in replies],
    }
    if context:
        row["context"] = context
    if replies[-1].is_cut_off:
        row["status"] = "truncated"
    return row


def _message(role: str, text: str) -> Record:
    return {"role": role, "content": text}
