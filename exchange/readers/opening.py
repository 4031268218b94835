"""A file through the first two stages: its bytes to tables, with other tools' formats in Palate's own columns."""

from collections.abc import Iterator
from contextlib import contextmanager

from exchange.readers.files.containers import open_file
from exchange.readers.files.documents import RecordFile
from exchange.readers.files.lone_objects import with_its_records
from exchange.readers.options import Options, Source
from exchange.readers.problems import Code
from exchange.readers.table import Table
from exchange.readers.tools.chats import UNNAMED_PAIRS
from exchange.readers.tools.converting import convert
from studies.decoding import label_of


@contextmanager
def open_tables(source: Source, options: Options, max_rows: int) -> Iterator[list[Table]]:
    with open_file(source, options, max_rows) as file:
        contents = [with_its_records(each) if isinstance(each, RecordFile) else each for each in file.contents]
        expected = UNNAMED_PAIRS if options.needs_no_authors else None
        tables = [convert(content, max_rows, expected=expected) for content in contents]
        for table in tables:
            table.encoding = file.encoding
            table.encoding_guessed = file.encoding_guessed
            if file.encoding_guessed:
                message = f"not Unicode, so it was read as {label_of(file.encoding)}, which is a guess."
                table.warn(message, code=Code.ENCODING_GUESSED)
        yield tables
