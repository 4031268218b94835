"""Which encoding a file's bytes are in, for imports and attachments alike. Free of Django."""

import chardet

# By Python's name for each. A person chooses among these where the guess is wrong.
ENCODING_LABELS = {
    "utf-8": "Unicode (UTF-8)",
    "utf-16": "Unicode (UTF-16)",
    "cp1252": "Western European (Windows-1252)",
    "mac-roman": "Western European (Mac)",
    "cp850": "Western European (DOS)",
    "cp1250": "Central European (Windows-1250)",
    "cp1257": "Baltic (Windows-1257)",
    "cp1251": "Cyrillic (Windows-1251)",
    "koi8-r": "Cyrillic (KOI8-R)",
    "cp1253": "Greek (Windows-1253)",
    "cp1254": "Turkish (Windows-1254)",
    "cp1255": "Hebrew (Windows-1255)",
    "cp1256": "Arabic (Windows-1256)",
    "cp1258": "Vietnamese (Windows-1258)",
    "cp874": "Thai (Windows-874)",
    "cp932": "Japanese (Shift JIS)",
    "gb18030": "Simplified Chinese (GB 18030)",
    "cp950": "Traditional Chinese (Big5)",
    "cp949": "Korean (Windows-949)",
}
_WRITTEN_IN_ASCII_BYTES = ("utf-16", "utf-32", "iso2022")


def detect_encoding(data: bytes) -> str | None:
    """Python's name for the encoding, or None if this is not text. Unless it `is_unicode`, it is a guess."""
    found = chardet.detect(
        data, encoding_era=chardet.EncodingEra.MODERN_WEB, max_bytes=max(len(data), 1), compat_names=False
    )
    encoding = found["encoding"]
    if not encoding:
        # chardet also takes a coloured log for binary, and text that starts like a bitmap or a program ("BMI", "MZ").
        return None if b"\0" in data else "utf-8"
    # ASCII is a part of UTF-8, whichever code page it fits too, and `data` may be only the start of a file.
    is_ascii = data.isascii() and not encoding.startswith(_WRITTEN_IN_ASCII_BYTES)
    return "utf-8" if is_ascii else encoding


def is_unicode(encoding: str) -> bool:
    return encoding.startswith("utf-")


def label_of(encoding: str) -> str:
    return ENCODING_LABELS.get(encoding, encoding)
