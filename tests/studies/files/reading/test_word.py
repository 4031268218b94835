from io import BytesIO
from pathlib import Path
from zipfile import ZipFile

import docx
import pytest

from scenes.documents import LETTER, picture_with_exif, with_parts
from studies.files.reading.office.opening import read_office
from studies.files.reading.results import Unfit

CLAUSES = (Path(__file__).parent / "saved" / "clauses.docx").read_bytes()
NAMESPACES = (
    'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main" '
    'xmlns:m="http://schemas.openxmlformats.org/officeDocument/2006/math"'
)
CHANGE = 'w:id="1" w:author="Example"'


def read_body(body, **parts):
    parts["document"] = f"<w:body>{body}</w:body>"
    files = {f"word/{name}.xml": f"<w:{name} {NAMESPACES}>{xml}</w:{name}>".encode() for name, xml in parts.items()}
    return read_office(with_parts(CLAUSES, files))


def lines_of(body, **parts):
    lines = read_body(body, **parts).text.splitlines()
    return [line.strip() for line in lines if line and not line.startswith(("[Header", "[Footer"))]


def run(text, looks=""):
    return f'<w:r><w:rPr>{looks}</w:rPr><w:t xml:space="preserve">{text}</w:t></w:r>'


def paragraph(text, looks=""):
    return f"<w:p><w:pPr>{looks}</w:pPr>{run(text)}</w:p>"


def item(depth, list_id=1, looks=""):
    return paragraph("x", f'<w:numPr><w:ilvl w:val="{depth}"/><w:numId w:val="{list_id}"/></w:numPr>{looks}')


def level(depth, form, text, extra=""):
    rules = f'<w:start w:val="1"/><w:numFmt w:val="{form}"/><w:lvlText w:val="{text}"/>{extra}'
    return f'<w:lvl w:ilvl="{depth}">{rules}</w:lvl>'


ARTICLES = f"""
<w:abstractNum w:abstractNumId="0">
  {level(0, "upperRoman", "Article %1")}
  {level(1, "decimal", "%1.%2", '<w:isLgl/><w:pStyle w:val="Clause"/>')}
  {level(2, "lowerLetter", "(%3)")}
  {level(3, "bullet", "&#xF0B7;")}
</w:abstractNum>
<w:num w:numId="1"><w:abstractNumId w:val="0"/></w:num>
<w:num w:numId="2">
  <w:abstractNumId w:val="0"/><w:lvlOverride w:ilvl="0"><w:startOverride w:val="9"/></w:lvlOverride>
</w:num>
"""


@pytest.mark.parametrize(
    "expected",
    [
        "[Header: Simulated clauses, made for tests]",
        "# Terms",
        "4.2 The lighthouse lens",
        "(b) by road.",
        "Pay within thirty days.[Footnote 1]",
        "[Footnote 1] Working days only.",
        "See the terms (https://example.org/terms).[Comment 1]",
        "[Comment 1] Is this current?",
        "[Text box: Words in a box]",
        "| Lens |  | 4,200 |",
        r"| Lamp | \| inner a \| inner b \| | 90 |",
        "[Footer: Not a real agreement]",
    ],
)
def test_everything_that_libreoffice_shows_is_read_once(expected):
    assert read_office(CLAUSES).text.count(expected) == 1


def test_tracked_changes_are_read_as_accepted_and_authors_stay_out():
    read = read_office(CLAUSES)
    assert "ninety" not in read.text
    assert "Example Author" not in read.text
    assert read.note == "Tracked changes are read as if accepted."


def test_clauses_are_numbered_as_word_shows_them():
    body = item(0) + item(1) + item(2) + item(3) + item(0) + item(1) + item(2) + item(0, 2) + item(0, 2)
    labels = [line.removesuffix(" x") for line in lines_of(body, numbering=ARTICLES)]
    assert labels == ["Article I", "1.1", "(a)", "-", "Article II", "2.1", "(a)", "Article IX", "Article X"]


def test_a_number_can_come_from_a_style_and_be_switched_off():
    styles = """
    <w:style w:styleId="Clause"><w:pPr><w:numPr><w:numId w:val="1"/></w:numPr></w:pPr></w:style>
    <w:style w:styleId="Bold"><w:basedOn w:val="Clause"/></w:style>"""
    style = '<w:pStyle w:val="Bold"/>'
    body = item(0) + paragraph("x", style) + item(0, 0, style) + paragraph("x", style)
    assert lines_of(body, numbering=ARTICLES, styles=styles) == ["Article I x", "1.1 x", "x", "1.2 x"]


def test_a_deleted_clause_takes_no_number():
    looks = f'<w:numPr><w:numId w:val="1"/></w:numPr><w:rPr><w:del {CHANGE}/></w:rPr>'
    deleted = f"<w:p><w:pPr>{looks}</w:pPr><w:del {CHANGE}><w:r><w:delText>gone</w:delText></w:r></w:del></w:p>"
    assert lines_of(item(0) + deleted + item(0), numbering=ARTICLES) == ["Article I x", "Article II x"]


@pytest.mark.parametrize(
    ("inside", "expected"),
    [
        (f"<w:sdt><w:sdtPr/><w:sdtContent>{run('filled in')}</w:sdtContent></w:sdt>", "filled in"),
        (f"<w:moveFrom {CHANGE}>{run('moved')}</w:moveFrom><w:moveTo {CHANGE}>{run('moved')}</w:moveTo>", "moved"),
        (run("10") + run("6", '<w:vertAlign w:val="superscript"/>'), "10⁶"),
        (run("10") + run("6", '<w:position w:val="8"/>') + run(" or 1200", '<w:position w:val="8"/>'), "10⁶ or 1200"),
        (run("30", "<w:strike/>") + run(" 60", '<w:strike w:val="0"/>'), "~~30~~ 60"),
        (run("seen") + run("unseen", "<w:vanish/>"), "seen"),
        ("<w:r><w:t>non</w:t><w:noBreakHyphen/><w:t>stop</w:t><w:tab/><w:t>1</w:t></w:r>", "non-stop\t1"),
        ("<w:r><w:instrText>REF clause</w:instrText></w:r>" + run("4.2"), "4.2"),
        ("<w:r><w:fldChar><w:ffData><w:checkBox><w:checked/></w:checkBox></w:ffData></w:fldChar></w:r>", "☒"),
        ('<w:r><w:sym w:font="Symbol" w:char="F06D"/><w:t>g</w:t></w:r>', "µg"),
        ("<m:oMath><m:f><m:num><m:t>1</m:t></m:num><m:den><m:t>2</m:t></m:den></m:f></m:oMath>", "(1)/(2)"),
    ],
)
def test_a_paragraph_means_what_it_shows(inside, expected):
    assert lines_of(f"<w:p>{inside}</w:p>") == [expected]


def test_merged_cells_keep_the_columns_in_line():
    wide = f'<w:tc><w:tcPr><w:gridSpan w:val="2"/></w:tcPr>{paragraph("a")}{paragraph("b")}</w:tc>'
    cell = f"<w:tc>{paragraph('c')}</w:tc>"
    late_row = f'<w:tr><w:trPr><w:gridBefore w:val="2"/></w:trPr>{cell}</w:tr>'
    deleted_row = f"<w:tr><w:trPr><w:del {CHANGE}/></w:trPr>{cell}</w:tr>"
    table = (
        f"<w:tbl><w:tr>{wide}{cell}</w:tr>{deleted_row}<w:sdt><w:sdtContent>{late_row}</w:sdtContent></w:sdt></w:tbl>"
    )
    assert lines_of(table) == ["| a<br>b |  | c |", "|  |  | c |"]


def test_a_link_that_leads_nowhere_does_not_stop_the_reading():
    name = "word/_rels/document.xml.rels"
    with ZipFile(BytesIO(CLAUSES)) as archive:
        links = archive.read(name).replace(b'"https://example.org/terms" TargetMode="External"', b'"#top"')
    assert "See the terms.[Comment 1]" in read_office(with_parts(CLAUSES, {name: links})).text


def with_picture(document):
    document.add_picture(BytesIO(picture_with_exif("PNG")))
    stream = BytesIO()
    document.save(stream)
    return stream.getvalue()


def test_a_picture_is_said_to_be_left_out():
    assert read_office(with_picture(docx.Document(str(LETTER)))).note == "Pictures are left out."


def test_a_document_of_pictures_alone_is_refused():
    with pytest.raises(Unfit, match="has no text"):
        read_office(with_picture(docx.Document()))


def test_entities_are_never_expanded():
    body = f"<w:document {NAMESPACES}><w:body>{paragraph('a &word;')}</w:body></w:document>"
    xml = f'<!DOCTYPE d [<!ENTITY word "b">]>{body}'
    with pytest.raises(Unfit, match="damaged"):
        read_office(with_parts(CLAUSES, {"word/document.xml": xml.encode()}))
