from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.management.base import CommandError

from accounts.models import Person
from palate.management.base import DatabaseCommand
from palate.operations.backups import check_backup, restore_backup
from palate.operations.damage import is_database_damaged, set_database_aside
from studies.models import Study


class Command(DatabaseCommand):
    help = "Load a backup into this installation, on SQLite or PostgreSQL. All or nothing."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path, metavar="FILE")
        parser.add_argument("--yes", action="store_true", help="replace the people and studies that are here now")

    def prepare(self, options: dict[str, Any]) -> None:
        file = options["file"]
        if not file.is_file():
            raise CommandError(f"There is no file {file}.")
        if is_database_damaged():
            if not options["yes"]:
                raise CommandError("The database here is damaged. Stop Palate, then pass --yes to replace it.")
            check_backup(file)
            kept = set_database_aside()
            self.stdout.write(f"The damaged database is kept as {kept}. If Palate is running, restart it.")
        super().prepare(options)

    def handle(self, *args: Any, file: Path, yes: bool, **options: Any) -> None:
        if not yes and (Person.objects.exists() or Study.objects.exists()):
            raise CommandError("This installation is not empty. Back it up, then pass --yes to replace all of it.")
        restore_backup(file)
        self.stdout.write(f"Restored. People: {Person.objects.count():,}. Studies: {Study.objects.count():,}.")
