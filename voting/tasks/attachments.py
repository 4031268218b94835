"""A text file that comes with a message."""

import re
from contextlib import suppress

import chardet
from django.core.exceptions import ValidationError
from django.core.files.uploadedfile import UploadedFile

MAX_FILE_KB = 400

_ENCODINGS = [
    *("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "utf-32-le", "utf-32-be"),
    *("cp1252", "cp1250", "cp1251", "cp1253", "cp1254", "cp1255", "cp1256", "cp1257"),
    *("cp874", "gb18030", "cp932", "cp949", "big5hkscs"),
]
_DOCUMENTS = (b"%PDF-", b"PK\x03\x04", b"\xd0\xcf\x11\xe0", b"{\\rtf")


def with_attachment(message: str, file: UploadedFile) -> str:
    """The message, followed by the file's name and its text in a code block."""
    if (file.size or 0) > MAX_FILE_KB * 1024:
        raise ValidationError(f"{file.name} is larger than {MAX_FILE_KB} KB. Paste the part that matters instead.")
    text = _decoded(file.read())
    if text is None or "\0" in text:
        raise ValidationError(f"{file.name} is not a plain text file. Open it, copy its text and paste that instead.")
    if not text.strip():
        raise ValidationError(f"{file.name} is empty.")
    text = re.sub(r"\r\n?", "\n", text).strip("\n")
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return f"{message.rstrip()}\n\n{file.name}:\n\n{fence}\n{text}\n{fence}"


def _decoded(data: bytes) -> str | None:
    if data.startswith(_DOCUMENTS):
        return None
    if b"\0" not in data:
        with suppress(UnicodeError):
            return data.decode("utf-8-sig")
    encoding = chardet.detect(data, include_encodings=_ENCODINGS, compat_names=False)["encoding"]
    with suppress(UnicodeError):
        return data.decode(encoding) if encoding else None
    return None
