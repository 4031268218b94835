from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.management.base import CommandError

from accounts.models import Person
from palate.management.base import DatabaseCommand
from palate.operations.backups import restore_backup
from studies.models import Study


class Command(DatabaseCommand):
    help = "Load a backup into this installation, on SQLite or PostgreSQL. All or nothing."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path, metavar="FILE")
        parser.add_argument("--yes", action="store_true", help="replace the people and studies that are here now")

    def handle(self, *args: Any, file: Path, yes: bool, **options: Any) -> None:
        if not file.is_file():
            raise CommandError(f"There is no file {file}.")
        if not yes and (Person.objects.exists() or Study.objects.exists()):
            raise CommandError("This installation is not empty. Back it up, then pass --yes to replace all of it.")
        restore_backup(file)
        self.stdout.write(f"Restored. People: {Person.objects.count():,}. Studies: {Study.objects.count():,}.")
