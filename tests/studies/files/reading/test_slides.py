from io import BytesIO
from pathlib import Path

import pptx
import pytest
from pptx.oxml import parse_xml

from scenes.documents import picture_with_exif
from studies.files.reading import limits
from studies.files.reading.office.opening import read_office
from studies.files.reading.results import Unfit

SLIDES = (Path(__file__).parent / "saved" / "slides.pptx").read_bytes()
DRAWING = 'xmlns="http://schemas.openxmlformats.org/drawingml/2006/main"'
COMPATIBILITY = 'xmlns="http://schemas.openxmlformats.org/markup-compatibility/2006"'


@pytest.fixture
def deck():
    return pptx.Presentation(BytesIO(SLIDES))


def read_deck(deck):
    stream = BytesIO()
    deck.save(stream)
    return read_office(stream.getvalue())


def add_box(deck, text):
    box = deck.slides[1].shapes.add_textbox(0, 0, 100, 100)
    box.text = text
    return box


def test_groups_tables_and_speaker_notes_are_read():
    read = read_office(SLIDES)
    assert (read.extent, read.note) == ("2 slides", "")
    assert read.text.splitlines() == [
        "[Slide 1]",
        "Simulated slides, made for tests",
        "Grouped one",
        "Grouped two",
        "[Speaker notes: Mention the weather.]",
        "",
        "[Slide 2]",
        "| Quarter | Sales |",
        "| Q1 | 17 |",
    ]


def test_slides_come_in_the_order_of_the_show(deck):
    order = deck.element.sldIdLst
    order.append(order[0])
    assert read_deck(deck).text.startswith("[Slide 1]\n| Quarter")


def test_hidden_slides_and_pictures_are_pointed_out(deck):
    deck.slides[1].element.set("show", "0")
    deck.slides[1].shapes.add_picture(BytesIO(picture_with_exif("PNG")), 0, 0)
    read = read_deck(deck)
    assert "[Hidden slide 2]\n| Quarter" in read.text
    assert read.note == "Hidden slides are included. Pictures are left out."


def test_numbers_and_links_are_kept(deck):
    paragraphs = add_box(deck, "one\ntwo").text_frame.paragraphs
    for paragraph in paragraphs:
        paragraph._p.get_or_add_pPr().append(parse_xml(f'<buAutoNum {DRAWING} type="alphaLcParenR" startAt="2"/>'))
    paragraphs[1].runs[0].hyperlink.address = "https://example.org"
    assert read_deck(deck).text.endswith("b) one\nc) two (https://example.org)")


def test_a_shape_that_is_stored_twice_is_read_once(deck):
    alternatives = parse_xml(f"<AlternateContent {COMPATIBILITY}><Choice/><Fallback/></AlternateContent>")
    alternatives[0].append(add_box(deck, "newer").element)
    alternatives[1].append(add_box(deck, "older").element)
    deck.slides[1].shapes.element.append(alternatives)
    assert read_deck(deck).text.endswith("| Q1 | 17 |\nnewer")


def test_too_many_slides_are_refused(monkeypatch):
    monkeypatch.setattr(limits, "PAGES", 1)
    with pytest.raises(Unfit, match="slides"):
        read_office(SLIDES)
