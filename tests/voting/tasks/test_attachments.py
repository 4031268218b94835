import pytest
from django.core.exceptions import ValidationError
from django.core.files.uploadedfile import SimpleUploadedFile

from scenes.files.misleading import BINARY_FILES, MISLEADING_TEXTS
from voting.tasks.attachments import MAX_FILE_KB, read_attachment

WESTERN = "Chère équipe, le café coûte 3 € – voilà."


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
def test_a_file_is_read_in_any_common_encoding(text, encoding):
    attachment = read_attachment(SimpleUploadedFile("note.txt", text.encode(encoding)))
    assert f"\n{text}\n" in attachment.appended_to("")
    assert bool(attachment.warning) == (not encoding.startswith("utf"))


@pytest.mark.parametrize("text", MISLEADING_TEXTS)
def test_utf8_that_looks_like_something_else_is_read_without_a_word(text):
    attachment = read_attachment(SimpleUploadedFile("note.txt", text.encode()))
    assert attachment.text == text
    assert not attachment.warning


@pytest.mark.parametrize(
    ("data", "reason"),
    [
        (b"", "is empty"),
        (b"x" * (MAX_FILE_KB * 1024 + 1), "larger than"),
        (b"PK\x03\x04word/document.xml", "not a plain text"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR" + bytes(range(256)), "not a plain text"),
        (b"%PDF-1.4\n1 0 obj\n", "not a plain text"),
        *[(data, "not a plain text") for data in BINARY_FILES.values()],
    ],
    ids=["empty", "large", "word", "image", "pdf", *BINARY_FILES],
)
def test_other_files_are_refused_with_the_reason(data, reason):
    with pytest.raises(ValidationError, match=reason):
        read_attachment(SimpleUploadedFile("file", data))
