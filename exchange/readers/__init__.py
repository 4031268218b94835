"""Readers for files of prompts, answers and votes, recognised by their content. Free of Django.

A file passes through four stages, each of which hands on to the next:

    files/     bytes to a table, or to the records of a JSON or YAML file
    tools/     records, and other tools' formats, to a table in Palate's own columns
    columns/   a table to its layout: what each column holds
    rows/      a table and its layout to prompts, answers and votes

`reading.py` leads files through them for an import, and `votelog.py` for `palate rank`.
"""

from exchange.readers.options import Options, Source
from exchange.readers.problems import Code, Notice, ReadError, Remedies
from exchange.readers.reading import read_files
from exchange.readers.records import AnswerRow, Bundle, FileRow, PromptRow, VoteLog, VoteRow, Winner
from exchange.readers.report import Column, FileReport, Role, Shape
from exchange.readers.votelog import read_verdicts, read_vote_log

__all__ = [
    "AnswerRow",
    "Bundle",
    "Code",
    "Column",
    "FileReport",
    "FileRow",
    "Notice",
    "Options",
    "PromptRow",
    "ReadError",
    "Remedies",
    "Role",
    "Shape",
    "Source",
    "VoteLog",
    "VoteRow",
    "Winner",
    "read_files",
    "read_verdicts",
    "read_vote_log",
]
