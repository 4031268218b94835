import json
from argparse import ArgumentParser
from typing import Any

from django.core.management.base import CommandError

from exchange.terminal import draw_table, printable
from judges.win_rates.asking import ask
from judges.win_rates.counting import JUDGES, PEOPLE
from palate.management.base import DatabaseCommand, find_study
from rankings.stats.win_rates import Ties

HEADINGS = ["Model", "Win rate", "95% interval", "Wins", "Ties", "Losses"]


class Command(DatabaseCommand):
    help = "Show how often each model beats a baseline, by people's votes or judges' verdicts."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--study", required=True, metavar="SLUG")
        parser.add_argument("--baseline", required=True, metavar="MODEL")
        parser.add_argument("--judge", default="", metavar="NAME", help="use this judge's verdicts alone")
        parser.add_argument(
            "--by",
            choices=[PEOPLE, JUDGES],
            default="",
            help="people's votes, or the average over judges (default: people, if any has voted)",
        )
        parser.add_argument(
            "--dimension", default="", metavar="NAME", help="default: the dimensions of each model's own profile"
        )
        parser.add_argument(
            "--ties", choices=[each.value for each in Ties], default=Ties.HALF.value, help="default: %(default)s"
        )
        parser.add_argument(
            "--decimals", type=int, choices=range(7), default=1, metavar="N", help="in the table (default: %(default)s)"
        )
        parser.add_argument("--json", action="store_true", help="print a JSON list")

    def handle(self, *args: Any, baseline: str, by: str, judge: str, dimension: str, ties: str, **options: Any) -> None:
        study = find_study(options["study"])
        question = ask(study, baseline, by=by, judge=judge, dimension=dimension, ties=Ties(ties))
        if question.is_withheld:
            raise CommandError("These win rates would show the votes of one person, whose report is private.")
        judges = ", ".join(printable(each.name) for each in question.judges or ())
        if judges and not (by or judge or dimension):
            note = f"No person's vote counts in this study, so these are its judges' verdicts: {judges}."
            self.stderr.write(note, style_func=str)  # Not in the colour of an error.
        records = question.records()
        if options["json"]:
            self.stdout.write(json.dumps(records, indent=2))
            return
        rows = [_cells(record, options["decimals"]) for record in records]
        self.stdout.write(f"Win rates over {printable(question.rates.baseline.name)}, by {judges or 'people'}\n\n")
        self.stdout.write(draw_table(HEADINGS, rows, left={"Model"}))
        self.stdout.write(f"\nWin rate = {Ties(ties).formula}")


def _cells(record: dict[str, Any], decimals: int) -> list[str]:
    counts = [f"{record[name]:,}" for name in ("wins", "ties", "losses")]
    if record["win_rate"] is None:
        return [record["model"], "-", "", *counts]
    rate = f"{record['win_rate']:.{decimals}f}%"
    interval = f"{record['low']:.{decimals}f} to {record['high']:.{decimals}f}"
    return [record["model"], rate, interval, *counts]
