"""What this stage hands on: a table's shape, and the role of each of its columns."""

from dataclasses import dataclass, field

from exchange.readers.problems import Notice
from exchange.readers.report import Role, Shape


@dataclass
class Layout:
    shape: Shape = Shape.UNKNOWN
    index: dict[Role, int] = field(default_factory=dict)
    answer_columns: list[int] = field(default_factory=list)  # Each holds one model's answers.
    measures: dict[int, dict[Role, int]] = field(default_factory=dict)  # By answer column.
    problem: Notice | None = None  # Why the table cannot be used.
    doubts: dict[int, str] = field(default_factory=dict)  # Columns that only the user can place, with the question.
    advice_on_votes: list[str] = field(default_factory=list)  # The mappings that might find some, as sentences.
    variables: dict[str, int] | None = None  # The column of each {{name}}. None unless they are to be filled.
    value_columns: list[int] = field(default_factory=list)  # They hold nothing but a variable's values.
    unless_named: dict[Role, int] = field(default_factory=dict)  # What those are in a row that does not name them.

    def has(self, *roles: Role) -> bool:
        return all(role in self.index for role in roles)

    def roles(self) -> dict[int, Role]:
        roles = dict.fromkeys(self.value_columns, Role.VARIABLE)
        for measures in self.measures.values():
            roles |= {index: role for role, index in measures.items()}
        roles |= dict.fromkeys(self.answer_columns, Role.MODEL_ANSWERS)
        roles |= {index: role for role, index in self.index.items()}
        return roles
