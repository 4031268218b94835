"""What was understood of a file, for the preview and the command."""

from dataclasses import dataclass, field
from enum import StrEnum


class Role(StrEnum):
    """What a column holds."""

    IGNORE = "ignore"
    PROMPT = "prompt"
    PROMPT_ID = "prompt_id"
    TOPIC = "topic"
    CONTEXT = "context"
    SYSTEM = "system"
    INPUT = "input"
    MODEL = "model"
    ANSWER = "answer"
    MODEL_ANSWERS = "model_answers"
    STATUS = "status"
    LATENCY_MS = "latency_ms"
    LATENCY_S = "latency_s"
    COST = "cost"
    SCORE = "score"
    VOTER = "voter"
    MODEL_A = "model_a"
    MODEL_B = "model_b"
    ANSWER_A = "answer_a"
    ANSWER_B = "answer_b"
    PAIR = "pair"
    SWAPPED = "swapped"
    WINNER = "winner"
    VOTER_VOTES = "voter_votes"
    SCORE_A = "score_a"
    SCORE_B = "score_b"
    LOSER = "loser"
    A_WON = "a_won"
    B_WON = "b_won"
    TIED = "tied"
    BALLOT_ID = "ballot_id"
    TIME = "time"
    TURN = "turn"
    REASONS = "reasons"
    COMMENT = "comment"
    SOURCE = "source"
    DIMENSION = "dimension"
    EXCLUDED = "excluded"
    GROUP = "group"
    LENGTH_PERCENTILE = "length_percentile"
    USUAL_STYLE_GAP = "usual_style_gap"
    HEAD_START = "head_start"
    REFERENCE = "reference"
    TOOLS = "tools"
    FILES = "files"
    RETIRED = "retired"
    TOOL_CALLS = "tool_calls"
    TOOL_CALLS_A = "tool_calls_a"
    TOOL_CALLS_B = "tool_calls_b"
    VARIABLE = "variable"

    @property
    def label(self) -> str:
        return _LABELS.get(self) or self.value.replace("_", " ").capitalize()


_LABELS = {
    Role.CONTEXT: "Earlier messages",
    Role.SYSTEM: "System prompt",
    Role.INPUT: "Text to append to the prompt",
    Role.MODEL_ANSWERS: "This model's answers",
    Role.LATENCY_MS: "Latency in milliseconds",
    Role.LATENCY_S: "Latency in seconds",
    Role.MODEL_A: "Model on the left (A)",
    Role.MODEL_B: "Model on the right (B)",
    Role.ANSWER_A: "Answer on the left (A)",
    Role.ANSWER_B: "Answer on the right (B)",
    Role.PAIR: "Both models (A vs B)",
    Role.SWAPPED: "True if B was shown on the left",
    Role.VOTER_VOTES: "This voter's votes",
    Role.SCORE_A: "Score of A (the higher wins)",
    Role.SCORE_B: "Score of B (the higher wins)",
    Role.LOSER: "Losing model",
    Role.A_WON: "1 if A won",
    Role.B_WON: "1 if B won",
    Role.TIED: "1 if tied",
    Role.SOURCE: "Source (person, import or judge)",
    Role.DIMENSION: "Judge's criterion",
    Role.EXCLUDED: "True if the voter is excluded",
    Role.GROUP: "Voter's group",
    Role.LENGTH_PERCENTILE: "Task's length percentile (0 to 99)",
    Role.USUAL_STYLE_GAP: "The models' usual gap in style",
    Role.HEAD_START: "True if the verdict gives a head start",
    Role.REFERENCE: "Reference answer",
    Role.TOOLS: "Tool definitions",
    Role.FILES: "The prompt's files",
    Role.RETIRED: "True if the prompt is retired",
    Role.TOOL_CALLS_A: "Tool calls on the left (A)",
    Role.TOOL_CALLS_B: "Tool calls on the right (B)",
    Role.VARIABLE: "Value of a variable",
}


class Shape(StrEnum):
    UNKNOWN = "not understood"
    PROMPTS = "a row per prompt"
    ANSWERS = "a row per answer"
    WIDE = "a column per model"
    PAIRS = "two answers per row"
    VOTES = "a row per vote"
    RESULTS = "results that are left out"


@dataclass(frozen=True, slots=True)
class Column:
    name: str
    role: Role


@dataclass(slots=True)
class FileReport:
    name: str  # The source's name, which is also its key in `Options.files`.
    format: str  # In plain words, such as "CSV" or "AlpacaEval annotations".
    sheet: str = ""  # Given where a workbook has several.
    shape: Shape = Shape.UNKNOWN
    columns: list[Column] = field(default_factory=list)
    first_rows: list[list[str]] = field(default_factory=list)  # Shortened cells, in the order of `columns`.
    rows: int = 0
    prompts: int = 0
    answers: int = 0
    votes: int = 0
    judge: str = ""  # The model whose verdicts it holds, if any.
    encoding: str = ""  # Python's name for what the text was read as. Empty for a workbook.
    encoding_unclear: bool = False  # The encoding is a guess, or the text could not be read in it.
    needs_model: bool = False  # It holds answers without saying which model wrote them.
    has_bare_ids: bool = False  # Some row names its prompt only by an id.
    voters_unclear: bool = False  # It does not say whether people or a model cast its votes.
    undecided: list[str] = field(default_factory=list)  # Columns whose role has to be chosen, even if it is `ignore`.
    excluded_voters: int = 0  # How many it marks as left out of the team's result.
    left_behind: list[str] = field(default_factory=list)  # What does not travel in this export of Palate's.
    variables: list[str] = field(default_factory=list)  # The {{names}} in its prompts that match columns.
