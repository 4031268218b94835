"""`palate rank`, the one command that needs neither Django nor a database."""

import argparse
import sys
from pathlib import Path


def k_factor(text: str) -> float:
    if not 0 < (value := float(text)) <= 1000:
        raise argparse.ArgumentTypeError("must be above 0 and at most 1000")
    return value


def main(arguments: list[str]) -> None:
    parser = argparse.ArgumentParser("palate rank", description="Rank a vote file, with no server or database.")
    parser.add_argument("file", type=Path, metavar="FILE")
    parser.add_argument("--json", action="store_true", help="print JSON instead of a table")
    parser.add_argument("--elo-k", type=k_factor, default=32.0, metavar="K", help="Elo's step size (default: 32)")
    parser.add_argument("--predict", type=Path, metavar="FILE2", help="predict the votes in the rows of this file")
    options = parser.parse_args(arguments)

    # Imported late, so that other commands do not wait for numpy and choix.
    from exchange.rank.ranking import run
    from exchange.readers.records import ReadError

    try:
        print(run(options.file, as_json=options.json, elo_k=options.elo_k, predict=options.predict))
    except ReadError as error:
        sys.exit(f"palate: {error}")
    except BrokenPipeError:
        sys.stderr.close()
