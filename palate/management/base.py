import argparse
import sys
from typing import Any

from django.conf import settings
from django.core.exceptions import ValidationError
from django.core.management.base import BaseCommand, CommandError, CommandParser
from django.db import OperationalError

from accounts import links
from jobs.refusals import Refusal
from palate.operations.database import prepare_database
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
            prepare_database()
            return super().execute(*args, **options)
        except ValidationError as error:
            problem = " ".join(error.messages)
        except (CommandError, Refusal) as error:
            problem = str(error)
        except OperationalError as error:
            problem = f"The database cannot be used: {error}"
        if self._called_from_command_line:  # type: ignore[attr-defined]
            sys.exit(f"palate: {problem}")
        raise CommandError(problem)


def find_study(slug: str) -> Study:
    if study := Study.objects.filter(slug=slug).first():
        return study
    known = ", ".join(Study.objects.values_list("slug", flat=True)[:20]) or "none yet"
    raise CommandError(f"There is no study '{slug}'. Studies: {known}.")


def add_address_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--host", default="127.0.0.1", help="the address to listen on (default: %(default)s)")
    parser.add_argument("--port", type=int, default=8000, help="default: %(default)s")


def greeting() -> str:
    """What a server prints as it starts."""
    text = f"Palate is running at {links.site_address()}\nIts data is in {settings.DATA_DIR}"
    if link := links.first_admin_link():
        text += f"\n\nOpen this one-time link to create the admin:\n\n    {link}\n"
    return text
