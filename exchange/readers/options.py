"""What the caller hands to the readers."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path


@dataclass(frozen=True, slots=True)
class Source:
    name: str  # As the user knows the file.
    path: Path


@dataclass(frozen=True, slots=True)
class Options:
    model: str = ""  # The author of the answers.
    judge: str = ""  # The votes are this model's verdicts, and the scores its scores.
    people: bool = False  # The votes are people's, whatever they look like.
    expects_verdicts: bool = False  # So a model among the voters needs no warning.
    columns: Mapping[str, str] = field(default_factory=dict)  # Column name to a value of `Role`.
    encoding: str = ""  # Overrides the detected text encoding.
    keep_exclusions: bool = False  # Voters whom the file marks as excluded are excluded here too.
    files: Mapping[str, "Options"] = field(default_factory=dict)  # By source name; these win over the above.
    progress: Callable[[int, int], None] | None = None  # Called with the rows read and the rows in all.
    fill_variables: bool = False  # Each {{name}} in a prompt takes the value of its row's column of that name.
    prompts_from: str = ""  # The file whose prompts are meant, where several files have used the same ids.
    needs_no_authors: bool = False  # Only the texts are wanted, so no answer needs a model's name.

    def for_file(self, name: str) -> "Options":
        own = self.files.get(name)
        if own is None:
            return self
        voters = own if own.judge or own.people else self
        return replace(
            self,
            model=own.model or self.model,
            judge=voters.judge,
            people=voters.people,
            columns={**self.columns, **own.columns},
            encoding=own.encoding or self.encoding,
            keep_exclusions=own.keep_exclusions or self.keep_exclusions,
            fill_variables=own.fill_variables or self.fill_variables,
            prompts_from=own.prompts_from or self.prompts_from,
        )
