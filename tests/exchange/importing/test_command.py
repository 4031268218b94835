import gzip
import io

import pytest
from django.core.management import CommandError, call_command

from scenes.needs import public_data
from studies.models import Study
from tests.exchange.files import import_files, totals

# Files, options, and the study's prompts, answers, models and votes.
PUBLIC = [
    ("alpaca-eval/*", "", (805, 2415, 3, 1610)),
    ("formats/arenahard_*", "", (500, 100, 1, 0)),
    ("formats/autoarena*", "", (50, 50, 1, 0)),
    ("formats/awesome*", "", (212, 0, 0, 0)),
    ("formats/batch_*", "", (3, 3, 1, 0)),
    ("formats/mtbench_* mtbench/question.jsonl", "", (80, 160, 2, 0)),
    ("formats/promptfoo_results*", "--model m", (8, 8, 1, 0)),
    ("formats/promptfoo_tests.csv", "", (10, 0, 0, 0)),
    ("formats/sharegpt*", "--model m", (1, 1, 1, 0)),
    ("formats/tulu*", "", (166, 366, 3, 0)),
    ("formats/wide*", "", (63, 882, 14, 0)),
    ("koala/*.jsonl koala/outputs/*", "", (192, 936, 6, 0)),
    ("llmfao/crowd* llmfao/*.jsonl", "", (19, 1133, 70, 8931)),
    ("llmfao/gpt4*", "--judge gpt-4", (13, 0, 59, 2139)),
    ("llmfao/votes*", "", (13, 750, 59, 8931)),
    ("mtbench/*.jsonl", "", (80, 465, 6, 5755)),
    ("mtbench/votes*", "", (160, 930, 6, 3241)),
]


def matching(patterns):
    return [path for pattern in patterns.split() for path in sorted(public_data("").glob(pattern))]


@pytest.mark.parametrize(("files", "options", "counts"), PUBLIC, ids=[files for files, _, _ in PUBLIC])
def test_public_files_import_into_a_fresh_study(db, files, options, counts):
    assert totals(import_files("fresh", *matching(files), *options.split())) == counts


def test_a_guessed_encoding_is_named_with_the_option_that_overrides_it(db, tmp_path):
    (tmp_path / "a.csv").write_bytes("prompt\nНапиши письмо клиенту\n".encode("cp1251"))
    result = import_files("new", tmp_path / "a.csv")
    warning = result["warnings"][0]
    assert "Cyrillic (Windows-1251)" in warning
    assert "--encoding" in warning
    assert result["files"][0]["encoding"] == "cp1251"


@pytest.mark.parametrize(
    ("content", "option"),
    [(b"prompt,answer\nA?,B.", "--model"), (b"Spalte;Was\nA?;B.", "--map"), (bytes(range(256)), "--encoding")],
)
def test_an_error_names_the_option_that_mends_it(db, tmp_path, content, option):
    (tmp_path / "a.csv").write_bytes(content)
    with pytest.raises(CommandError, match=option):
        import_files("new", tmp_path / "a.csv")


def test_a_dry_run_shows_the_mapping_and_creates_nothing(db, tmp_path):
    (tmp_path / "a.csv").write_bytes("Spalte;Was\nGrüße?;Tschüß.\n".encode("cp850"))
    options = ["--map", "Spalte=prompt", "--map", "Was=answer", "--model", "x", "--encoding", "cp850"]
    call_command("import", tmp_path / "a.csv", "--study", "new", "--dry-run", *options, stdout=(out := io.StringIO()))
    assert "Was = answer\nThis adds 1 prompt, 1 answer, 1 model." in out.getvalue()
    assert not Study.objects.exists()
    import_files("new", tmp_path / "a.csv", *options)
    assert Study.objects.get().prompts.get().turns == ["Grüße?"]


def test_people_overrides_a_voter_who_looks_like_a_model(db, tmp_path):
    (tmp_path / "v.csv").write_text("voter,model_a,model_b,winner\ngpt-4,x,y,tie\n")
    import_files("new", tmp_path / "v.csv", "--people")
    assert Study.objects.get().votes.ranked().count() == 1


def test_a_failed_import_leaves_no_study_behind(db, tmp_path):
    (tmp_path / "a.csv").write_text("prompt_id,model,answer\n7,x,Hi.\n")
    with pytest.raises(CommandError, match="row 2: no prompt has the id '7'"):
        import_files("new", tmp_path / "a.csv")
    assert not Study.objects.exists()


def test_a_dry_run_refuses_a_slug_that_the_import_would(db, tmp_path):
    (tmp_path / "a.csv").write_text("prompt\nHi?\n")
    with pytest.raises(CommandError, match="cannot be a study's slug"):
        import_files("Our study", tmp_path / "a.csv", "--dry-run")


def test_an_export_named_gz_is_gzipped_in_the_format_that_its_name_gives(study, tmp_path):
    call_command("export", "prompts", "--study", study.slug, "--out", tmp_path / "p.csv.gz")
    assert gzip.decompress((tmp_path / "p.csv.gz").read_bytes()).startswith(b"prompt_id,prompt,")


def test_a_folders_readme_and_lock_files_are_not_imported(db, tmp_path):
    for name in ("prompts.txt", "README.md", "~$book.xlsx"):
        (tmp_path / name).write_text(f"What is in {name}?\n")
    (tmp_path / "gpt-3.5").mkdir()
    assert [file["name"] for file in import_files("new", tmp_path)["files"]] == ["prompts.txt"]
