import sys
from typing import Any

from tqdm import tqdm


def progress(stage: str, **options: Any) -> tqdm:
    interval = 0.1 if sys.stderr.isatty() else 30  # A log keeps every redraw.
    return tqdm(desc=stage, mininterval=interval, file=sys.stderr, **options)


def say(remark: str) -> None:
    print(remark, file=sys.stderr)
