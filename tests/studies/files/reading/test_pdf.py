from io import BytesIO

import pytest
from pypdf import PdfWriter
from pypdf.annotations import FreeText
from pypdf.generic import ArrayObject, DictionaryObject, NameObject, RectangleObject, TextStringObject

from scenes.documents import CONTRACT, SCANNED_PAGE, long_pdf, pdf_of, text_page
from studies.files.reading import limits
from studies.files.reading.pdf.pages import read_pdf
from studies.files.reading.results import Unfit
from studies.files.reading.transcript import Transcript


def editable():
    return PdfWriter(clone_from=BytesIO(pdf_of(text_page("Application"))))


def written(writer):
    stream = BytesIO()
    writer.write(stream)
    return stream.getvalue()


def test_pages_are_marked_and_columns_read_one_after_the_other():
    read = read_pdf(CONTRACT.read_bytes())
    text = " ".join(read.text.split())
    assert read.extent == "2 pages"
    assert text.index("4.2 The lighthouse") < text.index("[Page 2]")
    assert "the office staff find the final figures sufficient" in text
    assert "between the parties. The second column follows it" in text


def test_ligatures_become_their_letters():
    assert read_pdf(pdf_of(text_page("Anal waBe", font="Joined"))).text.endswith("final waffle")


def test_a_figure_stays_under_its_heading():
    cells = [(40, 700, "Item"), (150, 700, "Debit"), (250, 700, "Credit"), (40, 688, "Rent"), (250, 688, "400")]
    page = "".join(f"BT /F1 9 Tf {left} {height} Td ({text}) Tj ET " for left, height, text in cells)
    _, headings, row = read_pdf(pdf_of(page.encode())).text.splitlines()
    assert row.index("400") == headings.index("Credit")


def test_a_raised_digit_is_not_taken_for_part_of_the_number():
    page = b"BT /F1 12 Tf 40 700 Td (10) Tj /F1 7 Tf 4 Ts (6) Tj /F1 12 Tf 0 Ts ( of 25 units) Tj ET"
    assert read_pdf(pdf_of(page)).text == "[Page 1]\n10⁶ of 25 units"


def test_turned_text_keeps_its_lines():
    page = b"BT /F1 9 Tf 0 1 -1 0 100 100 Tm 12 TL (one two) ' (three) ' ET"
    assert read_pdf(pdf_of(page)).text == "[Page 1]\none two\nthree"


def test_a_hyphen_that_ends_a_line_stays():
    assert read_pdf(pdf_of(text_page("a well-", "known clause"))).text == "[Page 1]\na well-\nknown clause"


def test_a_scan_is_refused_with_the_remedy():
    with pytest.raises(Unfit, match=r"probably a scan\. Run text recognition"):
        read_pdf(pdf_of(SCANNED_PAGE, SCANNED_PAGE))


def test_scanned_and_blank_pages_among_others_are_named():
    read = read_pdf(pdf_of(text_page("Typed"), SCANNED_PAGE, b"", SCANNED_PAGE, SCANNED_PAGE))
    assert read.note == "Pages 2, 4–5 have no text, as in a scan, and are left out. Page 3 came out blank."


def test_a_stamp_does_not_pass_for_the_text_of_a_scan():
    assert read_pdf(pdf_of(SCANNED_PAGE + text_page("Filed 1 May"))).note.startswith("Page 1 is mostly a picture")


def test_a_scan_with_recognised_text_is_read():
    read = read_pdf(pdf_of(SCANNED_PAGE + b"3 Tr " + text_page(*(f"Recognised line {line}" for line in range(20)))))
    assert "Recognised line 19" in read.text
    assert read.note == "Pictures are left out."


def test_a_font_that_hides_its_letters_is_pointed_out():
    assert "may be wrong" in read_pdf(pdf_of(text_page("ABAB", font="Unnamed"))).note


def test_a_password_is_needed_only_if_it_guards_opening():
    guarded = editable()
    guarded.encrypt(user_password="", owner_password="owner", algorithm="AES-128")
    assert "Application" in read_pdf(written(guarded)).text
    locked = editable()
    locked.encrypt(user_password="user", algorithm="AES-128")
    with pytest.raises(Unfit, match="locked with a password"):
        read_pdf(written(locked))


@pytest.mark.parametrize("has_form", [True, False])
def test_form_fields_and_comments_are_read(has_form):
    writer = editable()
    entries = {
        "/Subtype": NameObject("/Widget"),
        "/FT": NameObject("/Tx"),
        "/T": TextStringObject("Town"),
        "/V": TextStringObject("Zürich"),
        "/Rect": RectangleObject([40, 700, 200, 720]),
    }
    field = writer.add_annotation(0, DictionaryObject({NameObject(key): value for key, value in entries.items()}))
    writer.add_annotation(0, FreeText(text="Sign here", rect=(40, 600, 200, 620)))
    if has_form:
        fields = ArrayObject([field.indirect_reference])
        writer.root_object[NameObject("/AcroForm")] = DictionaryObject({NameObject("/Fields"): fields})
    assert read_pdf(written(writer)).text == "[Page 1]\nApplication\n[Field “Town”: Zürich]\n[Comment: Sign here]"


def test_too_many_pages_are_refused():
    with pytest.raises(Unfit, match="more than 500 pages"):
        read_pdf(long_pdf(limits.PAGES + 1))


def test_too_much_text_is_refused_and_never_cut(monkeypatch):
    monkeypatch.setattr(limits, "CHARACTERS", 200)
    with pytest.raises(Unfit, match="characters"):
        read_pdf(long_pdf(3))


def test_text_is_fit_for_postgresql():
    transcript = Transcript()
    transcript.write("a\0b\ud83dc\r\nd")
    assert transcript.finish("").text == "ab\ufffdc\nd"


def test_a_figure_beside_a_cell_that_wraps_stays_under_its_heading():
    cells = [(40, 700, "Item"), (150, 700, "Debit"), (250, 700, "Credit"), (40, 688, "Rent"), (40, 676, "of May")]
    page = "".join(f"BT /F1 9 Tf {left} {height} Td ({text}) Tj ET " for left, height, text in cells)
    lines = read_pdf(pdf_of(f"{page} BT /F1 9 Tf 250 682 Td ($1,200) Tj ET".encode())).text.splitlines()
    assert lines[-1].index("$1,200") == lines[1].index("Credit")
