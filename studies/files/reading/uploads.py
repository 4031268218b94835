"""Reading any upload."""

from studies.files.reading import limits
from studies.files.reading.isolation import read_in_child
from studies.files.reading.kinds import Kind, kind_of
from studies.files.reading.plain import read_plain
from studies.files.reading.results import Content, ReadFile, Unfit, UnreadableFile

TOO_LARGE = f"{{name}} is larger than {limits.FILE_MB} MB. Attach the part that matters instead."


def is_quick_to_read(name: str, data: Content) -> bool:
    """Whether `read_upload` needs no child process, so that a request may call it."""
    try:
        return _admit(data) == Kind.TEXT
    except Unfit:
        return True


def read_upload(name: str, data: Content) -> ReadFile:
    """Raises UnreadableFile."""
    try:
        kind = _admit(data)
        return read_plain(name, data[:]) if kind == Kind.TEXT else read_in_child(kind, data)
    except Unfit as unfit:
        raise UnreadableFile(str(unfit).replace("{name}", name)) from None


def _admit(data: Content) -> Kind:
    if len(data) > limits.FILE_MB * 2**20:
        raise Unfit(TOO_LARGE)
    return kind_of(data)
