"""`palate rank`, the one command that needs neither Django nor a database."""

import argparse
import io
import sys
from pathlib import Path


def k_factor(text: str) -> float:
    value = float(text)
    if not 0 < value <= 1000:
        raise argparse.ArgumentTypeError("must be above 0 and at most 1000")
    return value


def main(arguments: list[str]) -> None:
    parser = argparse.ArgumentParser("palate rank", description="Rank a vote file, with no server or database.")
    parser.add_argument("file", type=Path, metavar="FILE")
    parser.add_argument("--json", action="store_true", help="print JSON instead of a table")
    parser.add_argument("--elo-k", type=k_factor, default=32.0, metavar="K", help="Elo's step size (default: 32)")
    parser.add_argument("--predict", type=Path, metavar="FILE2", help="predict the votes in the rows of this file")
    parser.add_argument("--verdicts", type=Path, metavar="FILE2", help="a judge's verdicts, to give a head start")
    parser.add_argument("--encoding", default="", metavar="NAME", help="such as cp1252, if it is guessed wrongly")
    parser.add_argument(
        "--map", action="append", default=[], metavar="COLUMN=ROLE", help="say what a column holds; may be repeated"
    )
    options = parser.parse_args(arguments)

    # Imported late, so that other commands do not wait for numpy and choix.
    from exchange.rank.ranking import REMEDIES, run
    from exchange.readers.columns.mapping import parse_mapping
    from exchange.readers.problems import ReadError

    if isinstance(sys.stdout, io.TextIOWrapper):  # A name may have letters that the terminal's encoding lacks.
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        output = run(
            options.file,
            as_json=options.json,
            elo_k=options.elo_k,
            predict=options.predict,
            encoding=options.encoding,
            verdicts=options.verdicts,
            columns=parse_mapping(options.map),
        )
        print(output)
    except ReadError as error:
        sys.exit(f"palate: {error.worded(REMEDIES)}")
    except BrokenPipeError:
        sys.stderr.close()
