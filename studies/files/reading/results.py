"""What reading a file gives."""

from dataclasses import dataclass
from mmap import mmap
from typing import TypeAlias

from jobs.refusals import Refusal

Content: TypeAlias = bytes | mmap


class UnreadableFile(Refusal):
    """The message names the file, the cause and what to do."""


@dataclass(frozen=True)
class ReadFile:
    """A document's text, or else a picture."""

    text: str = ""
    picture: bytes = b""
    media_type: str = ""  # Of the picture.
    extent: str = ""  # Such as "12 pages".
    note: str = ""  # What the text may lack, or have wrong.


class Unfit(Exception):
    """A reader's refusal. Readers never learn a file's name, so the message has `{name}` in its place."""
