import os
import sys
from argparse import ArgumentParser
from typing import Any

from django.core.management.base import CommandError

from palate.management.base import DatabaseCommand, add_address_arguments, greeting

PROCESSES = min((os.cpu_count() or 1) + 1, 8)


class Command(DatabaseCommand):
    help = "Start the web server alone, under gunicorn. Run `palate worker` and `palate scheduler` beside it."

    def add_arguments(self, parser: ArgumentParser) -> None:
        add_address_arguments(parser)
        parser.add_argument("--processes", type=int, default=PROCESSES, help="default here: %(default)s")

    def handle(self, *args: Any, host: str, port: int, processes: int, **options: Any) -> None:
        if os.name == "nt":
            raise CommandError("`palate web` needs gunicorn, which does not run on Windows. Use `palate serve`.")
        print(greeting(), flush=True)
        address = f"[{host}]:{port}" if ":" in host else f"{host}:{port}"
        gunicorn = ["-P", "-m", "gunicorn", "--bind", address, "--workers", str(processes), "--threads", "4"]
        # Its own start-up chatter would not be JSON.
        os.execv(sys.executable, [sys.executable, *gunicorn, "--log-level", "warning", "palate.wsgi"])
