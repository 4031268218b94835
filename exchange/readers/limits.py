"""How much the readers accept. docs/file-formats.md states these figures."""

FILE_BYTES = 512 * 2**20  # As stored, and again once unpacked.
DETECTION_BYTES = 64 * 2**20  # The start of a file that tells its encoding. Detection holds it in memory twice.
WORKBOOK_BYTES = 256 * 2**20  # Unpacked. A workbook is held in memory whole, unlike text.
WORKBOOK_CELLS = 5_000_000
IMPORT_ROWS = 500_000
RANK_ROWS = 3_000_000
COLUMNS = 1_000
NESTED_COLUMNS = 100  # On offer in one table.
NESTED_DEPTH = 8  # The steps of a dotted name, after its column.
CELL_CHARS = 1_000_000
LINE_BYTES = 16 * 2**20  # Of CSV or plain text.
RECORD_CHARS = 64 * 2**20  # One JSON record, or a JSON document that is not a list.
RECORD_VALUES = 3_000_000
YAML_CHARS = 2**20
NESTING = 100
TURNS = 200
TOOL_CALLS = 500  # In one conversation.
TOOL_CALL_CHARS = 4_000_000  # Of those together, with their results.
FIELD_CHARS = 2 * TOOL_CALL_CHARS  # A cell of CSV may hold a whole conversation, as JSON with its escapes.
EXCEL_CELL_CHARS = 32_767
FILLED_CHARS = 200_000_000  # What variables add to one file or sheet.
NAME_CHARS = 200
GROUP_CHARS = 80
GROUPS = 500


def megabytes(size: int) -> str:
    return f"{size // 2**20} MB"
