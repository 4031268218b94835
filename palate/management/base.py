import argparse
import sqlite3
import sys
from typing import Any

from django.conf import settings
from django.core.exceptions import ValidationError
from django.core.management.base import BaseCommand, CommandError, CommandParser
from django.db import DatabaseError, NotSupportedError

from accounts import links
from accounts.models import Person
from jobs.refusals import Refusal
from palate.operations.database import prepare_database
from palate.operations.faults import Fault, fault_of
from palate.operations.saved_secrets import note_secret_key, unreadable_warning
from studies.models import Study

DJANGO_OPTIONS = {"version", "verbosity", "settings", "pythonpath", "traceback", "no_color", "force_color"}


class DatabaseCommand(BaseCommand):
    """A command that migrates the database first, and fails with one plain message."""

    requires_system_checks: list[str] = []

    def create_parser(self, prog_name: str, subcommand: str, **kwargs: Any) -> CommandParser:
        parser = super().create_parser(prog_name, subcommand, **kwargs)
        for action in parser._actions:
            if action.dest in DJANGO_OPTIONS:
                action.help = argparse.SUPPRESS
        return parser

    def execute(self, *args: Any, **options: Any) -> Any:
        try:
            _check_text(options)
            self.prepare(options)
            return super().execute(*args, **options)
        except ValidationError as error:
            problem = " ".join(error.messages)
        except (CommandError, Refusal) as error:
            problem = str(error)
        except (DatabaseError, sqlite3.DatabaseError) as error:
            if not fault_of(error) and not isinstance(error, sqlite3.OperationalError | NotSupportedError):
                raise
            problem = _database_problem(error)
        if self._called_from_command_line:  # type: ignore[attr-defined]
            sys.exit(f"palate: {problem}")
        raise CommandError(problem)

    def prepare(self, options: dict[str, Any]) -> None:
        prepare_database()
        has_changed = note_secret_key()  # Even `palate serve --help` replaces a key that is missing.
        if (has_changed or settings.SECRET_KEY_IS_NEW) and Person.objects.exists():
            self.stderr.write(f"palate: {_new_key_warning()}")


def _new_key_warning() -> str:
    effect = "Everyone is signed out, and saved API keys and join links do not work."
    if settings.SECRET_KEY_IS_NEW:
        cause, place = f"was missing, so a new one is in {settings.SECRET_KEY_FILE}", "that file"
    else:
        cause, place = "has changed", str(settings.SECRET_KEY_FILE)
    remedy = f"To undo this, put the earlier key in {place} or in PALATE_SECRET_KEY, and restart."
    return f"The secret key {cause}. {effect} {remedy}"


def _check_text(options: dict[str, Any]) -> None:
    """Python reads bytes that are not UTF-8 as lone surrogates. A path may hold them, but no database can."""
    for name, value in options.items():
        texts = [each for each in (value if isinstance(value, list) else [value]) if isinstance(each, str)]
        try:
            "".join(texts).encode()
        except UnicodeEncodeError:
            raise CommandError(f"The value of '{name}' is not UTF-8 text. Check the terminal's encoding.") from None


def _database_problem(error: Exception) -> str:
    reason = " ".join(str(error).split()).rstrip(".")
    if fault_of(error) is Fault.DAMAGED:
        return f"The database is damaged ({reason}). Load a backup with `palate restore FILE --yes`."
    return f"The database cannot be used: {reason}."


def find_study(slug: str) -> Study:
    if study := Study.objects.filter(slug=slug).first():
        return study
    known = ", ".join(Study.objects.values_list("slug", flat=True)[:20]) or "none yet"
    raise CommandError(f"There is no study '{slug}'. Studies: {known}.")


def add_address_arguments(parser: argparse.ArgumentParser, *, port: int = 8000) -> None:
    parser.add_argument("--host", default="127.0.0.1", help="the address to listen on (default: %(default)s)")
    parser.add_argument("--port", type=int, default=port, help="default: %(default)s")


def greeting() -> str:
    """What a server prints as it starts."""
    text = f"Palate is running at {links.site_address()}\nIts data is in {settings.DATA_DIR}"
    if warning := unreadable_warning():
        text += f"\n\n{warning}"
    if link := links.first_admin_link():
        text += f"\n\nOpen this one-time link to create the admin:\n\n    {link}\n"
    return text
