"""Small files of each kind, and short ways to say what was read from them."""

import io
import json
import tempfile
import zipfile
from pathlib import Path
from xml.sax.saxutils import escape

import xlsxwriter

from exchange.readers import Options, Source, read_files


def read(data, name="f", **options):
    return read_several({name: data}, **options)


def read_several(contents, /, **options):
    with tempfile.TemporaryDirectory() as folder:
        sources = [Source(name, Path(folder) / name) for name in contents]
        for source, data in zip(sources, contents.values(), strict=True):
            source.path.write_bytes(data.encode() if isinstance(data, str) else data)
        return read_files(sources, Options(**options))


def prompts(bundle):
    return [" / ".join(prompt.turns) for prompt in bundle.prompts]


def answers(bundle):
    return [(*answer.prompt.turns, answer.model, *answer.replies) for answer in bundle.answers]


def votes(bundle):
    return [(vote.voter, vote.model_a, vote.model_b, vote.winner) for vote in bundle.votes]


def warned(bundle, words):
    return any(words in warning.text for warning in bundle.warnings)


def lines(*records):
    return "".join(json.dumps(record) + "\n" for record in records)


def chat(*texts):
    return [{"role": ("user", "assistant")[turn % 2], "content": text} for turn, text in enumerate(texts)]


def xlsx(finish=lambda book: None, /, **sheets):
    stream = io.BytesIO()
    with xlsxwriter.Workbook(stream, {"strings_to_formulas": False, "in_memory": True}) as book:
        for title, rows in sheets.items():
            sheet = book.add_worksheet(title)
            for number, cells in enumerate(rows):
                sheet.write_row(number, 0, cells)
        finish(book)
    return stream.getvalue()


def archive(members):
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED) as packed:
        for name, data in members.items():
            packed.writestr(name, data)
    return stream.getvalue()


def unpacked(data):
    with zipfile.ZipFile(io.BytesIO(data)) as packed:
        return {name: packed.read(name) for name in packed.namelist()}


def ods_cell(text, attributes=""):
    paragraphs = "".join(f"<text:p>{escape(line)}</text:p>" for line in text.split("\n"))
    return f'<table:table-cell office:value-type="string" {attributes}>{paragraphs}</table:table-cell>'


def ods_row(*cells, repeated=1):
    written = "".join(cell if cell.startswith("<") else ods_cell(cell) for cell in cells)
    return f'<table:table-row table:number-rows-repeated="{repeated}">{written}</table:table-row>'


def ods(*rows):
    spaces = " ".join(
        f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"' for name in ("office", "table", "text")
    )
    sheet = f'<office:spreadsheet><table:table table:name="Sheet1">{"".join(rows)}</table:table></office:spreadsheet>'
    return archive(
        {
            "mimetype": "application/vnd.oasis.opendocument.spreadsheet",
            "META-INF/manifest.xml": "<manifest/>",
            "content.xml": f"<office:document-content {spaces}><office:body>{sheet}</office:body>"
            "</office:document-content>",
        }
    )
