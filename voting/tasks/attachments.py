"""A text file that comes with a message."""

import re
from dataclasses import dataclass

from django.core.exceptions import ValidationError
from django.core.files.uploadedfile import UploadedFile

from studies.decoding import detect_encoding, is_unicode, label_of

MAX_FILE_KB = 400

_DOCUMENTS = (b"%PDF-", b"PK\x03\x04", b"\xd0\xcf\x11\xe0", b"{\\rtf")


@dataclass(frozen=True)
class Attachment:
    name: str
    text: str
    encoding: str

    def appended_to(self, message: str) -> str:
        """The message, followed by the file's name and its text in a code block."""
        longest_run = max(map(len, re.findall("`+", self.text)), default=0)
        fence = "`" * max(3, longest_run + 1)
        return f"{message.rstrip()}\n\n{self.name}:\n\n{fence}\n{self.text}\n{fence}"

    @property
    def warning(self) -> str:
        """Empty unless the encoding is a guess."""
        if is_unicode(self.encoding):
            return ""
        return (
            f"{self.name} is not Unicode, so it was read as {label_of(self.encoding)}, which is a guess. "
            "If letters look wrong, save the file as UTF-8 and attach it again, or paste its text."
        )


def read_attachment(file: UploadedFile) -> Attachment:
    if (file.size or 0) > MAX_FILE_KB * 1024:
        raise ValidationError(f"{file.name} is larger than {MAX_FILE_KB} KB. Paste the part that matters instead.")
    not_text = ValidationError(f"{file.name} is not a plain text file. Open it, copy its text and paste that instead.")
    data = file.read()
    encoding = detect_encoding(data)
    if not encoding or data.startswith(_DOCUMENTS):
        raise not_text
    try:
        text = data.decode(encoding)
    except UnicodeError:
        raise not_text from None
    if "\0" in text:
        raise not_text
    if not text.strip():
        raise ValidationError(f"{file.name} is empty.")
    text = re.sub(r"\r\n?", "\n", text).strip("\n")
    return Attachment(str(file.name), text, encoding)
