"""What stands beside the win rates: whether each method's text is sound, and what guidance costs."""

import json
import time
from collections import Counter, defaultdict
from statistics import fmean

from tabulate import tabulate

from benchmarks.protocol import koala_prompts
from judges.steered.rules import syllables_per_word
from steering.folder import Folder, Recipe, read_json
from steering.models import load_writer
from steering.names import read_name
from steering.server.served import Served
from steering.soundness import perplexity, repetition

TIMED = ("prompted/thorough", "guided/thorough")
TIMED_TOKENS = 32


def asking(question):
    return [{"role": "user", "content": question}]


def report_text(palate, trained, cap):
    palate.run("export", "answers", "--study", "koala", "--out", "answers.jsonl")
    by_model = defaultdict(list)
    for line in (palate.folder / "answers.jsonl").read_text().splitlines():
        answer = json.loads(line)
        if answer["answer"]:
            by_model[answer["model"]].append(answer)
    writer = load_writer(read_json(Folder(trained).recipe, Recipe).model)
    rows = [[model, *_measure(writer, answers, cap)] for model, answers in by_model.items()]
    headings = ["Model", "Answers", "Tokens", "Cut", "Syllables a word", "Repetition", "Perplexity"]
    print(tabulate(rows, headings, tablefmt="github", floatfmt=["", "", ".0f", ".0%", ".2f", ".1%", ".2f"]))


def _measure(writer, answers, cap):
    texts = [answer["answer"] for answer in answers]
    lengths = [answer["output_tokens"] for answer in answers]
    examples = []
    for answer in answers:
        ending = [] if answer["output_tokens"] >= cap else [writer.tokenizer.eos_token_id]
        examples.append((writer.prompt_tokens(asking(answer["prompt"])), writer.tokens_of(answer["answer"]) + ending))
    cut = fmean(length >= cap for length in lengths)
    syllables = fmean(filter(None, map(syllables_per_word, texts)))
    return len(answers), fmean(lengths), cut, syllables, repetition(texts), perplexity(writer, examples)


def report_cost(trained):
    """The two take turns on the same prompts. Reading the prompt counts too."""
    writers = Served(Folder(trained)).writers
    questions = [json.loads(line)["prompt"] for line in koala_prompts(32)]
    for size, batches in ((1, 6), (16, 2)):
        _time(writers, TIMED[1], questions[:size])  # The first batch of a size also sets up its memory and kernels.
        seconds = Counter()
        tokens = Counter()
        for start in range(0, size * batches, size):
            for name in TIMED:
                taken, written = _time(writers, name, questions[start : start + size])
                seconds[name] += taken
                tokens[name] += written
        prompted, guided = (1000 * seconds[name] / tokens[name] for name in TIMED)
        print(f"{size} at once: prompted {prompted:.1f} ms a token, guided {guided:.1f}: {guided / prompted:.2f} times")


def _time(writers, model, questions):
    name = read_name(model)
    drafts = [writers.draft(name, asking(question), TIMED_TOKENS) for question in questions]
    started = time.perf_counter()
    for _ in writers.write_steps(name, drafts):
        pass
    return time.perf_counter() - started, sum(len(draft.tokens) for draft in drafts)
