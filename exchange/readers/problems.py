"""Errors and warnings. Each says what is the matter, and its code lets a page, command or route add its own remedy."""

from collections.abc import Mapping
from enum import StrEnum
from typing import NamedTuple

from exchange.readers.report import FileReport
from jobs.refusals import Refusal


class Code(StrEnum):
    OTHER = "other"  # The message says all that can be done.
    ENCODING_UNKNOWN = "encoding_unknown"
    ENCODING_GUESSED = "encoding_guessed"
    COLUMNS_UNCLEAR = "columns_unclear"
    MODEL_UNNAMED = "model_unnamed"
    IDS_SHARED = "ids_shared"
    NOTHING_TO_DEAL = "nothing_to_deal"
    VOTERS_UNNAMED = "voters_unnamed"
    EXCLUSIONS_DROPPED = "exclusions_dropped"
    VARIABLES_UNFILLED = "variables_unfilled"


Remedies = Mapping[Code, str]  # A whole sentence for each code.


class Notice(NamedTuple):
    text: str
    code: Code = Code.OTHER

    def worded(self, remedies: Remedies) -> str:
        remedy = remedies.get(self.code)
        return f"{self.text} {remedy}" if remedy else self.text


class ReadError(Refusal):
    """A file cannot be read. The message names the file, the place and the cause."""

    def __init__(self, message: str, code: Code = Code.OTHER, report: FileReport | None = None) -> None:
        super().__init__(message)
        self.code = code
        self.report = report  # The file's columns and first rows, if reading got that far.

    def worded(self, remedies: Remedies) -> str:
        return Notice(str(self), self.code).worded(remedies)


class BadValue(ValueError):
    """One row cannot be read. The message gives the cause; whoever catches it adds the place."""
