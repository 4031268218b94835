"""How large a file may be. docs/reading-files.md gives these to the reader."""

FILE_MB = 20
CHARACTERS = 600_000  # Of one file's text, and of all the files of one message.
PAGES = 500  # Or slides, or sheets.
UNPACKED_MB = 100
PARTS = 10_000  # Of an Office file, which is a zip archive.

MEGAPIXELS = 25
JPEG_MEGAPIXELS = 110  # A JPEG can be decoded at a fraction of its size.
LONG_SIDE = 2048
PICTURE_BYTES = 3_500_000  # Under 5 MB in base64, which is the most that some providers take.

SECONDS = 20
MEMORY_MB = 400
CHILDREN = 2  # At once, so that they and their worker fit in 1 GB.
WAIT_SECONDS = 90  # For a turn.
