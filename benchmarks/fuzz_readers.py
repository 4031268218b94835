"""Feed damaged files to the readers, and check what they read. Run: python -m benchmarks.fuzz_readers"""

import argparse

from scenes.files.fuzzing import fuzz


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=20_000)
    parser.add_argument("--seed", type=int, default=0)
    outcomes = fuzz(**vars(parser.parse_args()))
    print(f"{outcomes['read']:,} damaged files read, {outcomes['refused']:,} refused, no traceback.")
    print(f"{outcomes['rows compared']:,} untouched rows were read as they were written.")


if __name__ == "__main__":
    main()
