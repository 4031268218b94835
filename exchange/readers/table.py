"""The one form that every container is brought into: named columns and numbered rows."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from itertools import islice
from typing import Any

from exchange.readers.limits import NESTED_DEPTH
from exchange.readers.problems import Code, Notice, ReadError

Row = tuple[int, list[Any]]
KeyPath = tuple[str, ...]
SAMPLE_ROWS = 200
SAMPLE_CHARS = 20_000_000
SHOWN = 5
GIVE_UP_AFTER = 100


@dataclass
class Table:
    name: str
    format: str
    columns: list[str]  # Grows while JSON is read, as records bring new fields.
    rows: Callable[[], Iterator[Row]]  # Starts afresh at each call. Rows are as wide as `columns`.
    unit: str = "row"
    sheet: str = ""
    headings: list[str] = field(default_factory=list)  # A grid's column names as written, at full length.
    file_remarks: list[str] = field(default_factory=list)  # Told even if this sheet is left out.
    has_nulls: bool = False  # An absent value differs from empty text.
    decimal_comma: bool = False  # 1,500 is one and a half.
    encoding: str = ""
    encoding_guessed: bool = False
    # By row, where another tool's record has tool steps: its cells as release 0.1 made them, by column name.
    former_rows: dict[int, dict[str, Any]] = field(default_factory=dict)
    nested: list[str] = field(default_factory=list)  # The dotted names of the fields inside its cells.
    unused_fields: dict[str, list[Any]] = field(default_factory=dict)  # The first values of those with no role.
    newcomers: dict[int, list[Any]] = field(default_factory=dict)  # By number, the first row with each nested key.
    added: int = 0  # So many of the last columns are worked out from the others.
    is_spread: bool = False  # One row of the file may give several here.
    _warnings: dict[Notice, set[int]] = field(default_factory=dict)  # With the rows that each is about.
    _problems: dict[int, str] = field(default_factory=dict)

    @cached_property
    def sample(self) -> list[list[Any]]:
        rows = []
        characters = 0
        for _, cells in islice(self.rows(), SAMPLE_ROWS):
            rows.append(cells)
            characters += sum(len(cell) for cell in cells if isinstance(cell, str))
            if characters > SAMPLE_CHARS:
                break
        return rows

    @property
    def has_more_rows(self) -> bool:
        """Than the sample holds."""
        return len(self.sample) >= SAMPLE_ROWS

    def sample_late_columns(self) -> None:
        """In a log, the first record of a kind may come long after the start."""
        known = set().union(*map(_nested_keys, self.sample))
        for cells in self.newcomers.values():
            if unknown := _nested_keys(cells) - known:
                known |= unknown
                self.sample.append(cells)

    def sampled(self, *indexes: int) -> list[Any]:
        """The filled cells at the top of these columns."""
        cells = []
        for index in indexes:
            cells += [row[index] for row in self.sample if index < len(row)]
        return [cell for cell in cells if not is_blank(cell)]

    @property
    def title(self) -> str:
        return f"{self.name}, sheet {self.sheet}" if self.sheet else self.name

    def where(self, number: int) -> str:
        return f"{self.title}, {self.unit} {number}"

    def continue_from(self, source: "Table") -> None:
        """Speak for a table whose rows this one reads."""
        self.sheet = source.sheet
        self.file_remarks = source.file_remarks
        source._warnings |= self._warnings
        self._warnings = source._warnings
        self._problems = source._problems

    def warn(self, message: str, number: int | None = None, *, code: Code = Code.OTHER) -> None:
        numbers = self._warnings.setdefault(Notice(message, code), set())
        if number is not None:
            numbers.add(number)

    @property
    def warnings(self) -> list[Notice]:
        placed = []
        for warning, numbers in self._warnings.items():
            places = self._places(sorted(numbers))
            placed.append(Notice(f"{places}: {warning.text}", warning.code))
        return placed

    def with_last_warning(self, message: str) -> str:
        """Where a table gives nothing, its last warning usually says why."""
        return f"{message} {self.warnings[-1].text}" if self._warnings else message

    def refuse(self, number: int, cause: object) -> None:
        """Note a bad row and carry on, so that one message can list several."""
        self._problems[number] = str(cause)
        if len(self._problems) >= GIVE_UP_AFTER:
            self.raise_problems()

    def raise_problems(self) -> None:
        if not self._problems:
            return
        problems = sorted(self._problems.items())
        lines = [f"{self.where(number)}: {cause}" for number, cause in problems[:SHOWN]]
        more = len(problems) - SHOWN
        if len(problems) >= GIVE_UP_AFTER:
            lines.append(f"... and at least {more} more.")
        elif more > 0:
            lines.append(f"... and {more} more.")
        raise ReadError("\n".join(lines))

    def _places(self, numbers: list[int]) -> str:
        if not numbers:
            return self.title
        if len(numbers) == 1:
            return self.where(numbers[0])
        listed = ", ".join(map(str, numbers[:SHOWN]))
        if len(numbers) <= SHOWN:
            return f"{self.title}, {self.unit}s {listed}"
        return f"{self.title}, {self.unit}s {listed} and {len(numbers) - SHOWN:,} more"


def key_paths(value: Any, path: KeyPath = ()) -> Iterator[KeyPath]:
    """The value's own path, and those of all that is filled in the objects within it."""
    yield path
    if isinstance(value, dict) and len(path) < NESTED_DEPTH:
        for key, member in value.items():
            if member is not None:
                yield from key_paths(member, (*path, key))


def _nested_keys(cells: list[Any]) -> set[tuple[int, KeyPath]]:
    keys: set[tuple[int, KeyPath]] = set()
    for index, cell in enumerate(cells):
        if cell and isinstance(cell, list | dict):
            keys.update((index, path) for path in key_paths(cell))
    return keys


def is_blank(cell: Any) -> bool:
    return cell is None or cell == [] or (isinstance(cell, str) and not cell.strip())


def too_many_rows(name: str, limit: int) -> ReadError:
    return ReadError(f"{name}: more than {limit:,} rows, which is the limit. Split the file.")
