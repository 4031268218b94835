import pytest
from django.core.management import get_commands

from palate.cli import COMMANDS, main


def failure_of(monkeypatch, *arguments):
    monkeypatch.setattr("sys.argv", ["palate", *arguments])
    with pytest.raises(SystemExit) as failure:
        main()
    return failure.value.code


def test_the_usage_lists_exactly_the_commands_that_exist():
    assert set(COMMANDS) == {"rank", *(name for name, app in get_commands().items() if app == "palate")}


def test_a_mistyped_command_gets_one_line_with_a_guess(monkeypatch):
    expected = "palate: There is no command 'exprot'. Did you mean 'export'? `palate --help` lists them."
    assert failure_of(monkeypatch, "exprot") == expected


def test_a_file_that_cannot_be_written_is_named_in_plain_words(monkeypatch, tmp_path):
    out = tmp_path / "missing" / "votes.csv"
    monkeypatch.setattr("django.core.management.execute_from_command_line", lambda arguments: out.touch())
    assert failure_of(monkeypatch, "export") == f"palate: {out}: No such file or directory."
