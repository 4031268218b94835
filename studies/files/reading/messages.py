"""What several readers say. `{name}` stands for the file's name."""

from studies.files.reading import limits

DAMAGED = "{name} could not be read, and may be damaged. Open it, save a new copy and attach that, or paste its text."
LOCKED = "{name} is locked with a password. Open it, save a copy without the password and attach that."
NO_TEXT = "{name} has no text. If it holds pictures, attach those as PNG or JPEG."
TOO_LONG = f"{{name}} has more than {limits.CHARACTERS:,} characters. Attach the part that matters instead."
TOO_MUCH_MEMORY = "{name} needs more memory to read than one file may use. Attach a smaller part of it instead."

PICTURES_LEFT_OUT = "Pictures are left out."
CHARTS_LEFT_OUT = "Charts are left out."
OBJECTS_LEFT_OUT = "Embedded files are left out."


def counted(count: int, one: str, many: str) -> str:
    return f"{count:,} {one if count == 1 else many}"
