"""What every reader produces, whatever the file looked like."""

from dataclasses import dataclass, field
from datetime import datetime
from enum import StrEnum

from exchange.readers.problems import Notice
from exchange.readers.report import FileReport
from providers.tools import ToolCall

Calls = tuple[tuple[ToolCall, ...], ...]  # Those of each message. Empty if none has any.


class Winner(StrEnum):
    MODEL_A = "model_a"
    MODEL_B = "model_b"
    TIE = "tie"
    BOTH_BAD = "both_bad"


@dataclass(frozen=True, slots=True)
class FileRow:
    name: str
    turn: int = 1
    text: str | None = None  # None for a picture, of which a file of prompts has only the name.
    extent: str = ""
    note: str = ""


@dataclass(frozen=True, slots=True)
class PromptRow:
    """A prompt as a file refers to it: by id, by text, or by both."""

    prompt_id: str = ""
    turns: tuple[str, ...] = ()
    # Fixed (role, text) messages that come before the first turn and that both sides share.
    context: tuple[tuple[str, str], ...] = ()
    topic: str = ""
    reference: str = ""
    tools: str = ""  # What providers.tools.read_tools gives, as JSON text.
    files: tuple[FileRow, ...] = ()
    context_calls: Calls = ()
    is_retired: bool = False
    ids_of: str = ""  # Where it has only an id: the file of prompts that the importer says it refers to.


@dataclass(frozen=True, slots=True)
class AnswerRow:
    prompt: PromptRow
    model: str
    replies: tuple[str, ...]  # One for each user turn.
    where: str  # Such as "answers.csv, row 12".
    status: str = ""  # Empty unless the file states one.
    latency_ms: int | None = None
    cost: float | None = None
    score: float | None = None  # From a reward model or a grader; higher is better.
    scorer: str = ""  # Its name, if the caller gave one.
    tool_calls: Calls = ()
    former: "AnswerRow | None" = None  # How release 0.1 read this row, if it has tool steps.
    reasoning: tuple[str, ...] = ()  # Before each reply. Empty if none has any.


@dataclass(frozen=True, slots=True)
class VoteRow:
    model_a: str  # Shown on the left.
    model_b: str
    winner: Winner
    # The same whenever this vote is read again: its ballot id, else a digest of its row and that row's occurrence.
    key: str
    where: str
    voter: str = ""  # Empty where the file names nobody.
    by_judge: bool = False  # `voter` names a model, not a person.
    prompt: PromptRow | None = None
    turn: int | None = None  # How many turns the voter saw, where the file says so.
    answer_a: tuple[str, ...] | None = None  # None: not given. Empty: known to be none of the study's answers.
    answer_b: tuple[str, ...] | None = None
    time: datetime | None = None
    reasons: tuple[str, ...] = ()
    comment: str = ""
    dimension: str = ""  # The criterion that a judge applied.
    is_excluded: bool = False  # Its voter was left out of the team's result.
    group: str = ""  # As this row names it. `Bundle.group_of` has the one that counts.
    length_percentile: int | None = None
    usual_style_gap: str | None = None
    gives_head_start: bool = False
    former_key: str = ""  # What version 1 stored for this row, where that differs from `key`.
    tool_calls_a: Calls = ()
    tool_calls_b: Calls = ()
    has_own_reasons: bool = False  # Palate exported it, so its reasons may be a study's own.
    reasoning_a: tuple[str, ...] = ()
    reasoning_b: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class Exclusion:
    """A voter whom a file marks as left out of the team's result."""

    voter: str
    is_kept: bool  # Whether the importer asked for the same here.


@dataclass(frozen=True, slots=True)
class IdUse:
    """An id that a file gives to a prompt. Another file may give the same one to another."""

    prompt_id: str
    prompt: PromptRow
    file: str


@dataclass(slots=True)
class Bundle:
    """Everything read from one set of files."""

    prompts: list[PromptRow] = field(default_factory=list)
    answers: list[AnswerRow] = field(default_factory=list)
    votes: list[VoteRow] = field(default_factory=list)
    warnings: list[Notice] = field(default_factory=list)
    files: list[FileReport] = field(default_factory=list)  # One for each file, or each sheet of a workbook.
    exclusions: list[Exclusion] = field(default_factory=list)
    group_of: dict[str, str] = field(default_factory=dict)  # By voter.
    # How release 0.1 read the prompts of rows that have tool steps, where it read them otherwise.
    former_prompts: list[tuple[PromptRow, PromptRow]] = field(default_factory=list)  # Today's, and the former.
    id_uses: list[IdUse] = field(default_factory=list)

    def prompts_mentioned(self) -> list[PromptRow]:
        """With repeats."""
        answered = [answer.prompt for answer in self.answers]
        voted_on = [vote.prompt for vote in self.votes if vote.prompt]
        return [*self.prompts, *answered, *voted_on]


@dataclass(slots=True)
class VoteLog:
    """A file's votes as parallel lists, in file order. Text that the file does not give is empty, answers None."""

    voter: list[str] = field(default_factory=list)
    model_a: list[str] = field(default_factory=list)
    model_b: list[str] = field(default_factory=list)
    winner: list[Winner | None] = field(default_factory=list)  # None only where no winner was asked for.
    prompt_key: list[str] = field(default_factory=list)  # The prompt's id, else its text.
    topic: list[str] = field(default_factory=list)
    prompt: list[str] = field(default_factory=list)  # Several turns are joined by blank lines, as in answers.
    answer_a: list[str | None] = field(default_factory=list)
    answer_b: list[str | None] = field(default_factory=list)
    time: list[datetime | None] = field(default_factory=list)
    prompt_id: list[str] = field(default_factory=list)
    turn: list[int | None] = field(default_factory=list)
    group: list[str] = field(default_factory=list)  # As each row names it. `group_of` has the one that counts.
    length_percentile: list[int | None] = field(default_factory=list)
    usual_style_gap: list[str | None] = field(default_factory=list)
    warnings: list[Notice] = field(default_factory=list)
    excluded: set[str] = field(default_factory=set)  # Voters who are left out of the team's result.
    found_topics: set[str] = field(default_factory=set)  # Those that a study found, where no label was given.
    group_of: dict[str, str] = field(default_factory=dict)  # By voter.
    verdicts: "VoteLog | None" = None  # Those that gave a head start in the study that exported the file.
    name: str = ""  # The file's.
    unmapped: dict[str, str] = field(default_factory=dict)  # The mapped columns that it lacks, each with its refusal.
    tool_calls_a: list[tuple[ToolCall, ...]] = field(default_factory=list)  # Those of `answer_a`.
    tool_calls_b: list[tuple[ToolCall, ...]] = field(default_factory=list)

    def __len__(self) -> int:
        return len(self.model_a)
