"""The `palate` command."""

import atexit
import gc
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

Studies
  import      Load prompts, answers or votes from files
  export      Write prompts, answers, votes or rankings
  addmodel    Add a live model to a study
  generate    Have the live models write their missing answers
  judge       Have an automatic judge compare the answers
  winrate     Show how often each model beats a baseline
  rank        Rank a vote file, with no server or database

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
    command = sys.argv[1] if len(sys.argv) > 1 else "--help"
    if command in ("-h", "--help") or sys.argv[1:] == ["help"]:
        print(USAGE)
    elif command == "--version":
        print(version("palate"))
    elif command == "rank":
        rank_command.main(sys.argv[2:])
    else:
        # Imported late, so that `rank` starts quickly and leaves no data directory behind.
        import django
        from django.core.exceptions import ImproperlyConfigured
        from django.core.management import execute_from_command_line, get_commands

        os.environ.setdefault("DJANGO_SETTINGS_MODULE", "palate.settings")
        try:
            django.setup()  # Now, or Django would hide the reason why the settings do not load.
            if command not in ("help", "version", *get_commands()):
                sys.exit(_no_such(command))
            execute_from_command_line(["palate", *sys.argv[1:]])
        except ImproperlyConfigured as error:
            sys.exit(f"palate: {error}")
        except OSError as error:
            if error.filename:
                sys.exit(f"palate: {error.filename}: {error.strerror}.")
            sys.exit(f"palate: {error}")
        except KeyboardInterrupt:
            sys.exit(130)


def _no_such(command: str) -> str:
    guesses = get_close_matches(command, COMMANDS, n=1)
    if guesses:
        return f"palate: There is no command '{command}'. Did you mean '{guesses[0]}'? `palate --help` lists them."
    return f"palate: There is no command '{command}'. `palate --help` lists them."
