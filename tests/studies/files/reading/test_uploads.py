import subprocess
import sys
from io import BytesIO
from zipfile import ZipFile

import pytest
from PIL import Image

from scenes.documents import CONTRACT, LETTER, SENTENCES, picture_with_exif, saved, with_parts, zip_bomb
from scenes.files.misleading import BINARY_FILES, MISLEADING_TEXTS
from studies.files.reading import limits
from studies.files.reading.office.opening import read_office
from studies.files.reading.results import Unfit, UnreadableFile
from studies.files.reading.uploads import is_quick_to_read, read_upload

WESTERN = "Chère équipe, le café coûte 3 € – voilà."


def compound_file(*streams):
    return b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + bytes(504) + "\0".join(streams).encode("utf-16-le")


def archive_of(name, content=""):
    stream = BytesIO()
    with ZipFile(stream, "w") as archive:
        archive.writestr(name, content)
    return stream.getvalue()


@pytest.mark.parametrize("path", SENTENCES, ids=lambda path: path.name)
def test_a_document_is_read_by_its_content_whatever_its_ending(path):
    assert not is_quick_to_read("notes.txt", path.read_bytes())
    read = read_upload("notes.txt", path.read_bytes())
    assert SENTENCES[path] in read.text
    assert not read.note


def test_a_picture_comes_back_whole():
    read = read_upload("photo.pdf", picture_with_exif())
    assert (read.text, read.media_type, read.extent) == ("", "image/jpeg", "40 × 60")
    Image.open(BytesIO(read.picture)).load()


def test_a_pdf_may_follow_stray_bytes():
    assert SENTENCES[CONTRACT] in read_upload("a.pdf", b"\xef\xbb\xbf\n" + CONTRACT.read_bytes()).text


@pytest.mark.parametrize("data", [b"%PDF-1.4\n1 0 obj\n", b"PK\x03\x04word/document.xml"], ids=["pdf", "word"])
def test_a_damaged_document_is_refused_by_name(data):
    with pytest.raises(UnreadableFile, match=r"^\{draft\} could not be read, and may be damaged"):
        read_upload("{draft}", data)


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        *[(WESTERN, name) for name in ("utf-8", "utf-8-sig", "utf-16", "utf-16-be", "utf-32", "cp1252")],
        ("Please don’t forget the “naïve” plan, it costs £5.", "cp1252"),
        ("Viele Grüße aus München", "cp1252"),
        ("Dziękuję za wiadomość. Przesyłam załącznik i proszę o szybką odpowiedź, bo czas już się kończy.", "cp1250"),
        ("Добрый день! Пожалуйста, проверьте отчёт и пришлите замечания до пятницы.", "cp1251"),
        ("お世話になっております。来週の会議の資料を送りますので、ご確認ください。", "cp932"),
        ("您好，请查收下周会议的资料，如果有问题请在星期五之前告诉我们。", "gb18030"),
        ("안녕하세요. 다음 주 회의 자료를 보내 드리니 금요일까지 확인해 주시기 바랍니다.", "cp949"),
    ],
)
def test_text_is_read_in_any_common_encoding(text, encoding):
    read = read_upload("note.txt", text.encode(encoding))
    assert read.text == text
    assert ("is a guess" in read.note) == (not encoding.startswith("utf"))


@pytest.mark.parametrize("text", [*MISLEADING_TEXTS, "%PDF-1.7 starts which files?", "GIF89a or PNG?", "RIFF or WEBP?"])
def test_utf8_that_looks_like_something_else_is_read_without_a_word(text):
    assert is_quick_to_read("note.pdf", text.encode())
    read = read_upload("note.pdf", text.encode())
    assert (read.text, read.note) == (text, "")


def test_line_ends_are_made_alike_and_indents_kept():
    read = read_upload("code.py", b"\r\n  one\r\ntwo\rthree\n\n")
    assert (read.text, read.extent) == ("  one\ntwo\nthree", "3 lines")


def test_text_may_reach_the_limit():
    assert len(read_upload("long.txt", b"x" * limits.CHARACTERS).text) == limits.CHARACTERS


REFUSED_ON_SIGHT = {
    "empty": (b"", "is empty"),
    "blank": (b" \r\n", "is empty"),
    "long": (b"x" * (limits.CHARACTERS + 1), "more than 600,000 characters"),
    "huge": ("é".encode() * 2_000_000, "more than 600,000 characters"),
    "huge binary": (bytes(3_000_000), "not a plain text"),
    "large": (b"%PDF-1.4\n" + bytes(limits.FILE_MB * 2**20), "larger than 20 MB"),
    "NUL": (b"Plain words. " * 500 + b"\0", "not a plain text"),
    "locked": (compound_file("EncryptionInfo", "EncryptedPackage"), "locked with a password"),
    "doc with a sheet in it": (compound_file("WordDocument", "Workbook"), r"old Word file \(.doc\). Save it as .docx"),
    "xls": (compound_file("Workbook"), "old Excel file"),
    "ppt": (compound_file("PowerPoint Document"), "old PowerPoint file"),
    "odt": (archive_of("mimetype", "application/vnd.oasis.opendocument.text"), r"\(.odt\). Save it as .docx"),
    "rtf": (rb"{\rtf1\ansi Hello}", "Rich Text Format"),
    "heic": (b"\0\0\0\x18ftypheic\0\0\0\0mif1heic", "HEIC picture. Save it as JPEG"),
    "gif": (saved(Image.new("P", (1, 1)), "GIF"), "GIF picture. Save it as PNG"),
    "bitmap": (BINARY_FILES["bitmap"], "BMP picture"),
    "zeros": (BINARY_FILES["zeros"], "not a plain text"),
    "program": (BINARY_FILES["program"], "not a plain text"),
}


@pytest.mark.parametrize("case", REFUSED_ON_SIGHT)
def test_other_files_are_refused_on_sight_with_the_reason(case):
    data, reason = REFUSED_ON_SIGHT[case]
    assert is_quick_to_read("file", data)
    with pytest.raises(UnreadableFile, match=f"^file .*{reason}"):
        read_upload("file", data)


@pytest.mark.parametrize(
    ("data", "reason"),
    [
        (archive_of("word/notes.txt"), "an archive, such as a zip file. Unpack it"),
        (archive_of("xl/workbook.bin"), "binary Excel workbook"),
        (with_parts(LETTER.read_bytes(), {"_rels/.rels": b"http://purl.oclc.org/ooxml/"}), "Strict Open XML"),
    ],
    ids=["zip", "xlsb", "strict"],
)
def test_other_archives_are_named(data, reason):
    with pytest.raises(Unfit, match=reason):
        read_office(data)


def test_a_document_that_unpacks_hugely_is_refused(monkeypatch):
    monkeypatch.setattr(limits, "UNPACKED_MB", 1)
    with pytest.raises(Unfit, match="unpacks to more than"):
        read_office(zip_bomb(2))


def test_a_request_loads_no_reader():
    code = "import sys; from studies.files.reading import uploads; uploads.read_upload('a', b'a'); print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"django", "PIL", "pypdfium2", "lxml", "openpyxl"} & set(modules)
