from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.management.base import CommandError
from django.db import DatabaseError
from django.utils import timezone

from accounts import audit
from palate.management.base import DatabaseCommand
from palate.operations.backups import write_backup


class Command(DatabaseCommand):
    help = "Copy the whole installation into one file. Safe while the app runs."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", nargs="?", type=Path, metavar="FILE", help="default: a dated name in this folder")
        parser.add_argument(
            "--without-secret",
            action="store_true",
            help="leave out the secret key, so that the file's API keys open only with this installation's",
        )

    def handle(self, *args: Any, file: Path | None, without_secret: bool, **options: Any) -> None:
        path = file or Path()
        if path.is_dir():
            path /= f"palate-{timezone.now():%Y%m%d-%H%M%S}.sqlite3"
        if path.exists():
            raise CommandError(f"{path} exists already. Choose another name.")
        if not path.parent.is_dir():
            raise CommandError(f"There is no folder {path.parent}.")
        try:
            audit.record("backup made", by=None)
        except DatabaseError:  # A full or read-only database is a good reason for a backup.
            self.stderr.write("The database takes no writes, so this backup will not be in the audit log.")
        write_backup(path, with_secret=not without_secret)
        self.stdout.write(str(path))
