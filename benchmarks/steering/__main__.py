"""CLIPer's table on Koala prompts. Run: python -m benchmarks.steering FOLDER [STAGE ...]

It takes hours on a CPU. FOLDER keeps the work, so a run that is stopped resumes. After training, one run with
`--dimensions 1` and one with `--dimensions 2` can go side by side.
"""

import argparse
import json
import subprocess
from contextlib import contextmanager
from pathlib import Path

from benchmarks.protocol import koala_prompts
from benchmarks.steering import text_and_cost
from benchmarks.steering.judge import MODEL as JUDGE
from benchmarks.steering.judge import judge_server
from benchmarks.steering.prompts import training_prompts
from scenes.installation import Installation
from scenes.providers.llama import CHAT_MODELS
from scenes.steering import serve_steered

# By their number of dimensions.
PROFILES = {1: ("concise", "thorough", "simple", "specialist"), 2: ("concise+simple", "specialist+thorough")}
TRAINING_PROMPTS = 115  # 96 to train on, and 19 held out.
TEST_PROMPTS = 50
TRAINING_CAP = 128
TEST_CAP = 256
# A study's models are tied to their address. The number of dimensions is added to each.
PORT = 8200
JUDGE_PORT = 8210
STAGES = ("train", "compare", "text", "judge", "cost")


@contextmanager
def installed(folder):
    with Installation(folder) as palate:
        palate.env["PALATE_CALL_SECONDS"] = "1200"  # All the prompts are one batch.
        yield palate


def run(palate, *arguments):
    """With its output and progress on show, and no time limit."""
    subprocess.run([*palate.command, *map(str, arguments)], env=palate.env, cwd=palate.folder, check=True)


def repeated(option, values):
    return [f"{option}={value}" for value in values]


def train(trained):
    with installed(trained.parent) as palate:
        prompts = palate.folder / "training.jsonl"
        prompts.write_text("\n".join(json.dumps({"prompt": each}) for each in training_prompts(TRAINING_PROMPTS)))
        what = [*repeated("--prefer", PROFILES[1]), *repeated("--profile", PROFILES[2])]
        how = ["--model", CHAT_MODELS["smollm-360m"], "--samples", 2, "--max-tokens", TRAINING_CAP]
        run(palate, "steer", "train", "--prompts", prompts, *what, *how, "--out", trained)


def compare(palate, trained, dimensions, *options):
    (palate.folder / "koala.jsonl").write_text("\n".join(koala_prompts(TEST_PROMPTS)))
    palate.run("import", "koala.jsonl", "--study", "koala")
    url = serve_steered(palate, trained, port=PORT + dimensions)
    profiles = repeated("--profile", PROFILES[dimensions])
    command = ["steer", "compare", "--study", "koala", "--url", url, "--max-tokens", TEST_CAP, *profiles, *options]
    run(palate, *command)
    run(palate, *command, "--by-profile")


def judge(palate, trained, dimensions):
    with judge_server(JUDGE_PORT + dimensions) as url:
        # The command that adds a judge also runs it, here on one pair.
        one_pair = ["--prompts", 1, "--only", "vanilla", "--only", f"guided/{PROFILES[dimensions][0]}"]
        run(palate, "judge", "Flan", "--study", "koala", "--url", url, "--model", JUDGE, *one_pair, "--yes")
        compare(palate, trained, dimensions, "--judge", "Flan", "--yes")


def measure(stage, trained, dimensions):
    with installed(trained.parent / f"dimensions-{dimensions}") as palate:
        if stage == "compare":
            compare(palate, trained, dimensions, "--concurrency", TEST_PROMPTS)
        elif stage == "text":
            text_and_cost.report_text(palate, trained, TEST_CAP)
        else:
            judge(palate, trained, dimensions)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("stages", nargs="*", default=STAGES, help=f"default: {' '.join(STAGES)}")
    parser.add_argument("--dimensions", type=int, choices=PROFILES, help="make only this table (default: both)")
    options = parser.parse_args()
    if unknown := set(options.stages) - set(STAGES):
        parser.error(f"there is no stage {unknown.pop()}")
    trained = options.folder.resolve() / "trained"
    for stage in options.stages:
        if stage == "train":
            train(trained)
        elif stage == "cost":
            text_and_cost.report_cost(trained)
        else:
            for dimensions in [options.dimensions] if options.dimensions else PROFILES:
                measure(stage, trained, dimensions)


main()
