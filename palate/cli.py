"""The `palate` command."""

import atexit
import gc
import io
import os
import re
import sys
from difflib import get_close_matches
from importlib.metadata import version

from palate import rank_command

USAGE = """\
Usage: palate COMMAND [options]

Run
  serve       Start the web server and its workers
  gateway     Serve each person's model in the adopted plan to their chat tools

Studies
  import      Load prompts, answers or votes from files
  export      Write prompts, answers, votes or rankings
  addmodel    Add a live model to a study
  generate    Have the live models write their missing answers
  judge       Have an automatic judge compare the answers
  winrate     Show how often each model beats a baseline
  rank        Rank a vote file, with no server or database
  steer       Steer an open model to a preference, and compare the methods

People
  adduser     Add a person, or make a new sign-in link or API token for one

Operate
  backup      Copy the whole installation into one file
  restore     Load a backup
  web         Start the web server alone
  worker      Run background jobs
  scheduler   Restart lost jobs and tidy up
  alive       Check that a worker or scheduler on this machine is at work

`palate COMMAND --help` describes a command."""
COMMANDS = re.findall(r"^  (\w+)", USAGE, re.MULTILINE)


def main() -> None:
    gc.set_threshold(20_000)  # At Python's 700, collecting garbage slows every start by a sixth.
    atexit.register(gc.freeze)  # Python would otherwise collect every module once more as it exits.
    _write_utf8()
    command = sys.argv[1] if len(sys.argv) > 1 else "--help"
    if command in ("-h", "--help") or sys.argv[1:] == ["help"]:
        print(USAGE)
    elif command == "--version":
        print(version("palate"))
    elif command == "rank":
        rank_command.main(sys.argv[2:])
    else:
        try:
            _run(command, sys.argv[2:])
        except OSError as error:
            if error.filename:
                sys.exit(f"palate: {error.filename}: {error.strerror}.")
            sys.exit(f"palate: {error}")
        except KeyboardInterrupt:
            sys.exit(130)


def _run(command: str, arguments: list[str]) -> None:
    if command != "steer":
        _run_in_django(command, arguments)
    elif arguments[:1] == ["compare"]:
        _run_in_django("steer", arguments[1:])
    else:
        from palate import steer_command

        steer_command.main(arguments)


def _run_in_django(command: str, arguments: list[str]) -> None:
    # Imported late, so that `rank` starts quickly and leaves no data directory behind.
    import django
    from django.core.exceptions import ImproperlyConfigured
    from django.core.management import execute_from_command_line, get_commands

    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "palate.settings")
    try:
        django.setup()  # Now, or Django would hide the reason why the settings do not load.
        if command not in ("help", "version", *get_commands()):
            sys.exit(_no_such(command))
        execute_from_command_line(["palate", command, *arguments])
    except ImproperlyConfigured as error:
        sys.exit(f"palate: {error}")


def _write_utf8() -> None:
    """Windows writes to a pipe or a file in its old code page, and fails on a name with any other letter."""
    for stream in (sys.stdout, sys.stderr):
        if os.name == "nt" and isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors=stream.errors)


def _no_such(command: str) -> str:
    guesses = get_close_matches(command, COMMANDS, n=1)
    if guesses:
        return f"palate: There is no command '{command}'. Did you mean '{guesses[0]}'? `palate --help` lists them."
    return f"palate: There is no command '{command}'. `palate --help` lists them."
