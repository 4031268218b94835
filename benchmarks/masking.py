"""What masking hides in real answers, and the CPU that it takes: python -m benchmarks.masking FOLDER"""

import argparse
import re
import time
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from statistics import mean, quantiles

from scenes.real_answers import RealAnswer, read_held_out, read_sets
from voting.blinding.giveaways import Asked, Memory, find_giveaways
from voting.blinding.masking import mask_identity
from voting.blinding.names.mentions import finder_for

CONTEXT = 40
REPEATS = 5
HOSTILE_LENGTHS = (100_000, 1_000_000)
HOSTILE_UNITS = ("Meta ", "the Titan ", "GPT", "*", "C\u200b", "&#67;", "a ", "[a](", "千问", "I am Abc, an AI ")


def hidden_cases(answer: RealAnswer, names: list[str]) -> Iterator[tuple[str, str]]:
    """Each hidden piece, and the same in its context."""
    finder = finder_for(frozenset(names))
    asked = Asked(answer.prompt, finder)
    spans, _ = find_giveaways(answer.text, finder=finder, asked=asked, earlier=Memory())
    last_end = 0
    for start, end in spans:
        if start >= last_end:
            piece = answer.text[start:end]
            before = answer.text[max(0, start - CONTEXT) : start]
            after = answer.text[end : end + CONTEXT]
            yield piece, re.sub(r"\s+", " ", f"{before}⟦{piece}⟧{after}")
        last_end = max(end, last_end)


def seconds_to_mask(text: str, names: list[str], prompt: str, repeats: int = REPEATS) -> float:
    times = []
    for _ in range(repeats):
        started = time.thread_time()
        mask_identity(text, names=names, prompt=prompt)
        times.append(time.thread_time() - started)
    return min(times)


def report_set(title: str, answers: list[RealAnswer], *, lists_cases: bool) -> None:
    names = sorted({answer.model for answer in answers})
    pieces: Counter[str] = Counter()
    changed = 0
    for number, answer in enumerate(answers):
        cases = list(hidden_cases(answer, names))
        changed += bool(cases)
        for piece, in_context in cases:
            pieces[piece] += 1
            if lists_cases:
                print(f"  {title} {number} ({answer.model}): {in_context}")
    milliseconds = [1000 * seconds_to_mask(answer.text, names, answer.prompt) for answer in answers]
    slow = quantiles(milliseconds, n=20)[-1]
    print(f"{title}: {len(answers):,} answers, {changed} changed, {pieces.total()} placeholders: {dict(pieces)}")
    print(f"  CPU for an answer: mean {mean(milliseconds):.2f} ms, 95th percentile {slow:.2f} ms")


def report_hostile() -> None:
    for unit in HOSTILE_UNITS:
        times = []
        for length in HOSTILE_LENGTHS:
            seconds = seconds_to_mask(unit * (length // len(unit)), ["gpt-4o"], "", repeats=1)
            times.append(f"{seconds:.2f} s for {length:,} characters")
        print(f"{unit!r} repeated: {', '.join(times)}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="the public data sets")
    parser.add_argument("--cases", action="store_true", help="list each hidden piece in its context")
    arguments = parser.parse_args()
    for title, answers in read_sets(arguments.folder).items():
        report_set(title, answers, lists_cases=arguments.cases)
    report_set("Held out", read_held_out(arguments.folder), lists_cases=arguments.cases)
    report_hostile()


if __name__ == "__main__":
    main()
