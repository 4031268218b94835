"""CLIPer's table on Koala prompts. Run: python -m benchmarks.steering FOLDER [STAGE ...]

It takes hours on a CPU. FOLDER keeps the work, so a run that is stopped resumes.
"""

import argparse
import json
import subprocess
from pathlib import Path

from benchmarks.protocol import koala_prompts
from benchmarks.steering import text_and_cost
from benchmarks.steering.judge import MODEL as JUDGE
from benchmarks.steering.judge import judge_server
from benchmarks.steering.prompts import training_prompts
from scenes.installation import Installation
from scenes.providers.llama import CHAT_MODELS
from scenes.steering import serve_steered

PREFERENCES = ("concise", "thorough", "simple", "specialist")
PROFILES = ("concise+simple", "specialist+thorough")
TRAINING_PROMPTS = 108
TEST_PROMPTS = 50
CAP = 128
PORT = 8201  # The study's models are tied to their address.
JUDGE_PORT = 8202
STAGES = ("train", "compare", "text", "cost", "judge")


def run(palate, *arguments):
    """With its output and progress on show, and no time limit."""
    subprocess.run([*palate.command, *map(str, arguments)], env=palate.env, cwd=palate.folder, check=True)


def repeated(option, values):
    return [f"{option}={value}" for value in values]


def train(palate):
    prompts = palate.folder / "training.jsonl"
    if not prompts.exists():
        prompts.write_text("\n".join(json.dumps({"prompt": each}) for each in training_prompts(TRAINING_PROMPTS)))
    what = [*repeated("--prefer", PREFERENCES), *repeated("--profile", PROFILES)]
    how = ["--model", CHAT_MODELS["smollm-360m"], "--prompts", prompts, "--samples", 2, "--max-tokens", CAP]
    run(palate, "steer", "train", *what, *how, "--out", "trained")


def compare(palate, *options):
    (palate.folder / "koala.jsonl").write_text("\n".join(koala_prompts(TEST_PROMPTS)))
    palate.run("import", "koala.jsonl", "--study", "koala")
    url = serve_steered(palate, "trained", port=PORT)
    command = ["steer", "compare", "--study", "koala", "--url", url, "--max-tokens", CAP, *options]
    run(palate, *command)
    run(palate, *command, "--by-profile")
    palate.stop()


def judge(palate):
    with judge_server(JUDGE_PORT) as url:
        # The command that adds a judge also runs it, here on one pair.
        one_pair = ["--prompts", 1, "--only", "vanilla", "--only", "guided/concise"]
        run(palate, "judge", "Flan", "--study", "koala", "--url", url, "--model", JUDGE, *one_pair, "--yes")
        compare(palate, "--judge", "Flan", "--yes")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("stages", nargs="*", default=STAGES, help=f"default: {' '.join(STAGES)}")
    options = parser.parse_args()
    with Installation(options.folder.resolve()) as palate:
        palate.env["PALATE_CALL_SECONDS"] = "1200"  # All the prompts are one batch.
        stages = {
            "train": lambda: train(palate),
            "compare": lambda: compare(palate, "--concurrency", TEST_PROMPTS),
            "text": lambda: text_and_cost.report_text(palate, CAP),
            "cost": lambda: text_and_cost.report_cost(palate),
            "judge": lambda: judge(palate),
        }
        for stage in options.stages:
            stages[stage]()


main()
