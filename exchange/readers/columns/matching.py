"""Decide what each column holds, from the user's mapping and then from its heading."""

from collections.abc import Mapping, Sequence

from exchange.readers.cells.headings import SYNONYMS, heading_key, loose_name, names_a_model
from exchange.readers.cells.messages import as_messages
from exchange.readers.cells.outcomes import has_vote_events
from exchange.readers.cells.values import cell_text, quote
from exchange.readers.columns.layout import Layout
from exchange.readers.problems import ReadError
from exchange.readers.report import Role
from exchange.readers.table import Table

OF_PAIRS = {Role.MODEL_A, Role.MODEL_B, Role.ANSWER_A, Role.ANSWER_B}
_LOOSE = {Role.PROMPT, Role.TOPIC, Role.MODEL, Role.ANSWER, Role.VOTER, Role.WINNER, *OF_PAIRS}
_NAMES = (Role.MODEL, Role.MODEL_A, Role.MODEL_B)


class Matcher:
    def __init__(self, table: Table, mapping: Mapping[str, str]) -> None:
        self.table = table
        self.layout = Layout()
        _ = table.sample  # Reading the sample is what finds the columns of a JSON file.
        self.names = [heading_key(column.replace("#", "no")) for column in table.columns]
        self.loose_names = [loose_name(column) for column in table.columns]
        self.twins: dict[Role, int] = {}  # Roles whose heading stands over two different columns.
        self.mapped: dict[int, Role] = {}
        self.ignored: set[str] = set()
        self._apply(mapping)
        for role, names in SYNONYMS.items():
            self._take(role, names)
        self._take_loosely()
        self._tell_ids_from_names()
        self._reconsider_texts()
        self._reconsider_outcomes()

    def _apply(self, mapping: Mapping[str, str]) -> None:
        for column, value in mapping.items():
            if value not in list(Role):
                raise ReadError(f"{quote(value)} is not a role for a column. Choose from: {', '.join(Role)}.")
            self.mapped |= dict.fromkeys(columns_called(self.table.columns, column), Role(value))
        for index, role in sorted(self.mapped.items()):
            if role is Role.MODEL_ANSWERS:
                self.layout.answer_columns.append(index)
            elif role is Role.VARIABLE:
                self.layout.value_columns.append(index)
            elif role in (Role.IGNORE, Role.VOTER_VOTES):
                self.ignored.add(self.names[index])
            elif self.layout.index.setdefault(role, index) != index:
                raise ReadError(f"{self.table.title}: two columns are mapped to {role}. Choose one.")

    def free(self) -> list[int]:
        taken = {*self.mapped, *self.layout.index.values()}
        return [index for index in range(len(self.names)) if index not in taken]

    def model_names(self) -> set[str]:
        """Those in the first rows of a table of pairs."""
        sides = [self.layout.index[role] for role in (Role.MODEL_A, Role.MODEL_B) if self.layout.has(role)]
        headings = {self.table.columns[index] for index in self.layout.answer_columns}
        return headings | {cell_text(cell).strip() for cell in self.table.sampled(*sides)}

    def _take(self, role: Role, names: list[str]) -> None:
        if self.layout.has(role):
            return
        found = [index for index in self.free() if self.names[index] in names]
        if not found:
            return
        found.sort(key=lambda index: names.index(self.names[index]))
        # Of `model` (97) and `model_name`, the name says more.
        best = min(found, key=self._numbered) if role in _NAMES else found[0]
        for twin in found:
            if twin != best and self.names[twin] == self.names[best] and self._differ(twin, best):
                self.twins[role] = best
        self.layout.index[role] = best

    def _take_loosely(self) -> None:
        """A wordier heading counts where it is the only one that could have a missing role."""
        for role, names in SYNONYMS.items():
            found = [index for index in self.free() if self.loose_names[index] in names]
            if role is Role.ANSWER and not self.layout.has(Role.MODEL) and any(map(names_a_model, self.table.columns)):
                continue
            if len(found) == 1 and role in _LOOSE:
                self.layout.index.setdefault(role, found[0])

    def _differ(self, one: int, other: int) -> bool:
        return bool(self.table.sampled(one)) and self.table.sampled(one) != self.table.sampled(other)

    def _numbered(self, index: int) -> bool:
        cells = self.table.sampled(index)
        return bool(cells) and all(cell_text(cell).strip().isdecimal() for cell in cells)

    def guessed(self, role: Role) -> str:
        """The name of the column that has this role, unless the user chose it."""
        index = self.layout.index.get(role)
        return "" if index is None or index in self.mapped else self.names[index]

    def _tell_ids_from_names(self) -> None:
        index = self.layout.index
        if self.guessed(Role.PROMPT) and Role.PROMPT_ID not in index and self._numbered(index[Role.PROMPT]):
            index[Role.PROMPT_ID] = index.pop(Role.PROMPT)
            self._take(Role.PROMPT, SYNONYMS[Role.PROMPT])
        if self.guessed(Role.MODEL) and self._numbered(index[Role.MODEL]) and "name" in self.names:
            self.mapped[index.pop(Role.MODEL)] = Role.IGNORE
            self._take(Role.MODEL, ["name"])

    def _reconsider_texts(self) -> None:
        """Words such as "text", "system" and "user" mean different things beside different columns."""
        layout = self.layout
        index = layout.index
        if self.guessed(Role.SYSTEM) == "system" and layout.has(Role.ANSWER) and not layout.has(Role.MODEL):
            cells = self.table.sampled(index[Role.SYSTEM])
            if cells and all(len(cell_text(cell).split()) < 3 for cell in cells):
                index[Role.MODEL] = index.pop(Role.SYSTEM)
        if (layout.has(Role.MODEL) or "answerid" in self.names) and not layout.has(Role.ANSWER):
            if self.guessed(Role.PROMPT) == "text" and layout.has(Role.PROMPT_ID):  # Vicuna's answer files.
                index[Role.ANSWER] = index.pop(Role.PROMPT)
            self._take(Role.ANSWER, ["text", "content"])
        variables = [at for at, column in enumerate(self.table.columns) if not column.startswith("__")]
        if len(variables) == 1 < len(self.names):  # promptfoo's tests: one variable, and what is expected of it.
            self._take(Role.PROMPT, [self.names[variables[0]]])
        if self.guessed(Role.ANSWER) == "assistant" and self.guessed(Role.VOTER) == "user":
            index.setdefault(Role.PROMPT, index.pop(Role.VOTER))
        if layout.has(Role.PROMPT):
            self._take(Role.INPUT, ["input"])
        if self.guessed(Role.INPUT) and layout.has(Role.PROMPT) and self._input_repeats_the_chat():
            self.mapped[index.pop(Role.INPUT)] = Role.IGNORE

    def _input_repeats_the_chat(self) -> bool:
        """A log may keep what was asked beside the chat that began with it."""
        chats = self.table.sampled(self.layout.index[Role.PROMPT])
        inputs = self.table.sampled(self.layout.index[Role.INPUT])
        if not inputs or len(chats) != len(inputs) or not all(isinstance(chat, list) for chat in chats):
            return False
        return all(as_messages(asked) or asked == chat[0] for asked, chat in zip(inputs, chats, strict=True))

    def _reconsider_outcomes(self) -> None:
        layout = self.layout
        index = layout.index
        if layout.has(Role.MODEL_A, Role.MODEL_B) and not layout.has(Role.WINNER):
            if self.guessed(Role.ANSWER) in ("result", "answer", "response") and self.guessed(Role.MODEL_A) != "a":
                index[Role.WINNER] = index.pop(Role.ANSWER)
            for role in (Role.ANSWER_A, Role.ANSWER_B):
                if self.guessed(role) in ("chosen", "rejected"):
                    del index[role]
            self._take(Role.WINNER, ["label", "chosen", "selected"])
            events = [at for at in self.free() if has_vote_events(self.table.sampled(at))]
            if len(events) == 1:
                index.setdefault(Role.WINNER, events[0])
        if layout.has(Role.WINNER, Role.LOSER):
            if self.guessed(Role.ANSWER) == "result":
                del index[Role.ANSWER]
            self._take(Role.TIED, ["result", "outcome"])


def columns_called(columns: list[str], name: str) -> list[int]:
    """Those of exactly this name or, failing that, of this name in any case and punctuation."""
    exact = [index for index, column in enumerate(columns) if column == name]
    key = heading_key(name)
    if exact or not key:
        return exact
    return [index for index, column in enumerate(columns) if heading_key(column) == key]


def list_columns(table: Table) -> str:
    """Whole sentences that name what can be mapped."""
    own = table.columns[: len(table.columns) - table.added]
    sentence = f"The columns are {', '.join(map(quote, own[:20]))}."
    if not table.nested:
        return sentence
    nested = ", ".join(f'"{name}"' for name in table.nested)  # In full, since they are there to be copied.
    return f"{sentence} Nested in them are {nested}."


def note_on_missing_column(name: str, tables: Sequence[Table]) -> str:
    """Empty unless a mapped column is in none of the tables."""
    if not tables or any(columns_called([*table.columns, *table.nested], name) for table in tables):
        return ""
    return f"{tables[0].title}: no column {quote(name)} to map. {list_columns(tables[0])}"
