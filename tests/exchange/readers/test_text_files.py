import gzip
import json
import os
from pathlib import Path

import pytest

from exchange.readers import Code, Options, ReadError, Source, limits, read_files
from scenes.files.building import answers, prompts, read, read_several, warned
from scenes.files.misleading import BINARY_FILES, MISLEADING_TEXTS
from studies.decoding import is_unicode, label_of


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"])
@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_semicolons_a_title_and_any_encoding_read_like_a_clean_file(encoding, end):
    text = "Results\n\n Question ;Model;Response\nCafé?;M1;Oui, ça va\n;;\nTea?; m1 ;No\n".replace("\n", end)
    chosen = "" if is_unicode(encoding) else encoding  # Two accents are too few to tell a code page by.
    assert answers(read(text.encode(encoding), encoding=chosen)) == [
        ("Café?", "M1", "Oui, ça va"),
        ("Tea?", "M1", "No"),
    ]


@pytest.mark.parametrize(
    ("encoding", "text"),
    [
        ("cp1252", "It’s “fine” – 5 €"),
        ("cp1252", "Größe ändern"),
        ("cp1250", "Napisz krótką wiadomość"),
        ("cp1251", "Привет"),
        ("cp1251", "Напиши письмо клиенту"),
        ("cp1253", "Καλημέρα"),
        ("cp1254", "Nasılsın? Teşekkürler"),
        ("gbk", "你好"),
        ("gbk", "写一首诗"),
        ("cp950", "請寫一首詩"),
        ("cp932", "こんにちは"),
        ("cp949", "안녕하세요"),
    ],
)
def test_a_few_words_in_a_windows_code_page_are_read_with_a_warning(encoding, text):
    bundle = read(f"prompt,model,answer\r\n{text},m,OK\r\n".encode(encoding))
    assert prompts(bundle) == [text]
    assert warned(bundle, "not Unicode")


@pytest.mark.parametrize(
    ("encoding", "text"),
    [
        ("cp1252", "prompt,model,answer\nSå kører vi på ø,m,OK\n"),
        ("mac-roman", "prompt\nGrüße aus München\n"),
        ("cp1251", "prompt\n" + ("word " * 2000 + "\n") * 120 + "Напиши письмо клиенту\n"),
    ],
    ids=["a few words", "a rare encoding", "a late first accent"],
)
def test_a_guess_that_may_be_wrong_is_named_and_can_be_overridden(encoding, text):
    guessed = read(text.encode(encoding))
    (warning,) = guessed.warnings
    assert warning.code is Code.ENCODING_GUESSED
    assert label_of(guessed.files[0].encoding) in warning.text
    chosen = read(text.encode(encoding), encoding=encoding)
    assert prompts(chosen) == prompts(read(text))
    assert not chosen.warnings


@pytest.mark.parametrize("encoding", ["ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-be", "utf-32"])
def test_unicode_needs_no_warning(encoding):
    assert not read("prompt\nCafé?\n".encode(encoding, "replace")).warnings


def test_beyond_what_detection_sees_utf8_is_read_and_anything_else_refused(monkeypatch):
    monkeypatch.setattr(limits, "DETECTION_BYTES", 10)
    text = "prompt\nHello?\nCafé au lait?\n"
    assert prompts(read(text)) == ["Hello?", "Café au lait?"]
    with pytest.raises(ReadError, match="cannot be read as Unicode") as refusal:
        read(text.encode("cp1252"))
    assert refusal.value.code is Code.ENCODING_UNKNOWN


@pytest.mark.parametrize("encoding", ["utf-8", "nonsense", "hex"])
def test_a_chosen_encoding_that_does_not_fit_is_refused(encoding):
    with pytest.raises(ReadError) as refusal:
        read("prompt\nCafé?\n".encode("cp1252"), encoding=encoding)
    assert refusal.value.code is Code.ENCODING_UNKNOWN


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("text", MISLEADING_TEXTS)
def test_unicode_that_looks_like_something_else_is_read_without_a_word(text, encoding):
    bundle = read(f"{text}\nAnd why?\n".encode(encoding))
    assert prompts(bundle) == [text, "And why?"]
    assert not bundle.warnings


def test_japanese_in_escape_sequences_is_not_taken_for_ascii():
    bundle = read("prompt\nこんにちは\n".encode("iso2022_jp"))
    assert prompts(bundle) == ["こんにちは"]
    assert warned(bundle, "not Unicode")


@pytest.mark.parametrize("data", BINARY_FILES.values(), ids=BINARY_FILES)
def test_a_binary_file_is_refused(data):
    with pytest.raises(ReadError, match="neither text nor a workbook"):
        read(data)


def test_a_code_page_that_starts_like_an_image_is_read_once_it_is_named():
    data = "BMW ou Citroën?\nEt pourquoi?\n".encode("cp1252")
    with pytest.raises(ReadError) as refusal:
        read(data)
    assert refusal.value.code is Code.ENCODING_UNKNOWN
    assert prompts(read(data, encoding="cp1252")) == ["BMW ou Citroën?", "Et pourquoi?"]


def test_utf8_with_a_stray_byte_is_never_garbled_in_silence():
    sound = "prompt\nGrüße, naïve café\n".encode()
    assert warned(read(sound + b"Ol\xe9 and more\n"), "not Unicode")
    with pytest.raises(ReadError, match="cannot be read as Unicode"):
        read(sound + b"Ol\xe9\n")


@pytest.mark.parametrize("name", ["f.csv", "f.txt", "pasted"])
@pytest.mark.parametrize("heading", ["", "prompt\n", "My questions\n"])
def test_commas_in_a_single_column_stay_in_their_prompts(name, heading):
    texts = ["Hello, how are you?", "Write a poem, a short one"]
    assert prompts(read(heading + "\n".join(texts), name)) == texts


def test_a_late_semicolon_does_not_split_a_single_column():
    assert prompts(read("prompt\n" + "Hi\n" * 60 + "Come; see\n", "f.csv")) == ["Hi", "Come; see"]


@pytest.mark.parametrize("heading", ["", "Prompts\n"])
def test_plain_text_keeps_its_quotes_and_brackets(heading):
    texts = ["[Urgent] Reply to this", '"To be or not to be": who said it?', "What is 1,000 times 3?"]
    assert prompts(read(heading + "\n\n".join(texts), "f.txt")) == texts


def test_a_column_pasted_from_a_spreadsheet_keeps_its_cells_of_several_lines():
    assert prompts(read('Say hi\n"Shorten this:\nA long story"\n')) == ["Say hi", "Shorten this:\nA long story"]


def test_a_table_inside_an_answer_is_not_taken_for_the_file():
    table = "Here:\n| Question | Model | Answer |\n|---|---|---|\n" + "| a | b | c |\n" * 9
    assert answers(read(f'prompt,gpt-4o\nMake a table,"{table}"\n')) == [("Make a table", "gpt-4o", table)]


@pytest.mark.parametrize(
    "text",
    [
        "prompt\tmodel\tanswer\nHi\tm\tHello\n",
        "sep=;\nprompt;model;answer\nHi;m;Hello\n",
        "prompt, model, answer\nHi, m, Hello\n",
        "```csv\nprompt,model,answer\nHi,m,Hello\n```\n",
        "| Prompt | Model | Answer |\n|:--|---|---|\n| Hi | m | Hello |\n",
        '[{"prompt": "Hi", "model": "m", "answer": "Hello"}]',
        '```json\n[{"prompt": "Hi", "model": "m", "answer": "Hello"}]\n```',
        '// Our answers\n{"prompt": "Hi", "model": "m", "answer": "Hello"}',
        '{"model": "m", "data": [{"prompt": "Hi", "answer": "Hello"}]}',
        '{"prompt": {"0": "Hi"}, "model": {"0": "m"}, "answer": {"0": "Hello"}}',
        '{"columns": ["prompt", "model", "answer"], "data": [["Hi", "m", "Hello"]]}',
    ],
)
def test_each_way_to_write_a_table_gives_the_same_answer_gzipped_or_not(text):
    assert answers(read(text)) == answers(read(gzip.compress(text.encode()))) == [("Hi", "m", "Hello")]


def test_numbers_and_booleans_in_json_are_text():
    records = [{"prompt": 12, "model": 4, "answer": True}, {"prompt": "Half?", "model": 4.0, "answer": 0.5}]
    assert answers(read(json.dumps(records))) == [("12", "4", "true"), ("Half?", "4", "0.5")]


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        ("", "holds no prompts"),
        ('prompt,model,answer\nHi,m,"Hello\n', "row 2: a quote is never closed"),
        ("prompt,model,answer\nHi, you,m,Hello\n", "row 2: 4 cells under 3 headings"),
        ('{"prompt": "a"}\n{"prompt": "b', "line 2: this is not valid JSON"),
        (gzip.compress(b"prompt\nHi\n")[:-6], "damaged or cut short"),
        (b"%PDF-1.7", "this is a PDF"),
    ],
)
def test_a_broken_file_is_refused_with_its_cause(data, cause):
    with pytest.raises(ReadError, match=cause):
        read(data)


def test_files_that_spell_an_accent_or_a_space_differently_share_a_prompt():
    contents = {"p": "prompt\nA café?\n", "a": "prompt,model,answer\nA\xa0cafe\u0301?,m,Yes\n"}
    assert answers(read_several(contents)) == [("A café?", "m", "Yes")]


@pytest.mark.parametrize("more", [{}, {"context": [{"role": "system", "content": "Be brief"}]}])
def test_a_single_line_of_json_with_several_turns_is_one_prompt(more):
    assert prompts(read(json.dumps({"prompt": ["Hi", "Bye"]} | more), "f.jsonl")) == ["Hi / Bye"]


def test_each_file_can_have_its_own_options():
    contents = {"one": "prompt,answer\nHi,Hello\n", "two": "ask,said\nHi,Да\n".encode("koi8-r")}
    own = Options(model="q", columns={"ask": "prompt", "said": "answer"}, encoding="koi8-r")
    assert answers(read_several(contents, model="p", files={"two": own})) == [("Hi", "p", "Hello"), ("Hi", "q", "Да")]


def test_one_file_of_votes_can_be_a_judges_and_another_peoples():
    contents = dict.fromkeys(["crowd", "machine"], "model_a,model_b,winner\np,q,a\n")
    bundle = read_several(contents, people=True, files={"machine": Options(judge="j")})
    assert [(vote.voter, vote.by_judge) for vote in bundle.votes] == [("", False), ("j", True)]


def test_lines_of_dashes_divide_prompts_of_several_lines():
    assert prompts(read("Shorten this:\n\nA story\n---\nSay hi\n", "f.txt")) == ["Shorten this:\n\nA story", "Say hi"]


def test_tsv_without_quoting_keeps_its_quotes():
    assert answers(read('prompt\tmodel\tanswer\n"Hi" is a word\tm\t"Yes"\n')) == [('"Hi" is a word', "m", '"Yes"')]


def test_a_pipe_is_read_whole():
    reading, writing = os.pipe()
    with os.fdopen(writing, "w") as pipe:
        pipe.write("prompt\nHi?\nBye?\n")
    with os.fdopen(reading):
        assert prompts(read_files([Source("piped", Path(f"/dev/fd/{reading}"))])) == ["Hi?", "Bye?"]
