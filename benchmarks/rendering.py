"""Whether real answers are shown whole, and what that costs: python -m benchmarks.rendering FOLDER"""

import argparse
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
from markdown_it import MarkdownIt

from scenes.real_answers import read_every_text
from scenes.rendering.checking import first_loss
from scenes.rendering.texts import hostile_answers, made_up_answers
from studies.markdown import rendering
from studies.markdown.verbatim import render_as_typed

REPEATS = 3
MADE_UP = 20_000

Renderer = Callable[[str], object]


def render_pane(text: str) -> str:
    """Both views of an answer that nobody has read yet."""
    rendering._render_cached.cache_clear()
    return rendering.render_markdown(text) + render_as_typed(text)


def milliseconds(render: Renderer, text: str) -> float:
    started = time.thread_time()
    render(text)
    return 1000 * (time.thread_time() - started)


def report_losses(name: str, texts: list[str]) -> None:
    standard = MarkdownIt("js-default", {"breaks": True})
    standard_losses = sum(first_loss(text, standard.render(text)) is not None for text in texts)
    found = [first_loss(text, rendering.render_markdown(text)) for text in texts]
    losses = [loss for loss in found if loss is not None]
    print(f"{len(texts):,} {name}: Palate changes {len(losses):,}, standard Markdown {standard_losses:,}")
    for loss in losses:
        print(f"  {loss!r}")


def report_times(texts: list[str]) -> None:
    times = [min(milliseconds(render_pane, text) for _ in range(REPEATS)) for text in texts]
    median, high = np.percentile(times, [50, 95])
    print(f"CPU for each: median {median:.2f} ms, 95th percentile {high:.2f} ms, longest {max(times):.1f} ms")


def report_hostile(length: int) -> None:
    times = {name: milliseconds(render_pane, text) for name, text in hostile_answers(length).items()}
    slowest = max(times, key=times.__getitem__)
    print(f"{len(times)} hostile texts of {length:,} characters: at most {times[slowest]:,.0f} ms ({slowest})")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="the public data sets")
    texts = read_every_text(parser.parse_args().folder)
    report_losses("real answers", texts)
    report_losses("made-up answers", list(made_up_answers(MADE_UP, seed=1)))
    report_times(texts)
    report_hostile(10_000)
    report_hostile(rendering.MAX_MARKDOWN_CHARS)


if __name__ == "__main__":
    main()
