"""Plain against prompted on Koala prompts, with real models. Run: python -m benchmarks.protocol [--prompts N]"""

import argparse
import json
import tempfile
import time
from pathlib import Path

from scenes.browser import DESKTOP, chromium
from scenes.installation import Installation
from scenes.needs import public_data
from scenes.protocol import BASELINE, run_protocol
from scenes.providers.llama import llama_server

# A prompt and its answer must fit the 512 tokens that a small scorer reads.
LONGEST_PROMPT = 300


def koala_prompts(count: int) -> list[str]:
    lines = public_data("koala/koala_test_set.jsonl").read_text().splitlines()
    return [line for line in lines if len(json.loads(line)["prompt"]) <= LONGEST_PROMPT][:count]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--prompts", type=int, default=20)
    parser.add_argument("--keep", type=Path, metavar="FOLDER", help="leave the installation in this new folder")
    options = parser.parse_args()
    started = time.monotonic()
    with (
        tempfile.TemporaryDirectory() as scratch,
        llama_server("smollm-135m") as model,
        llama_server("minilm-scorer") as scorer,
        Installation(options.keep or Path(scratch)) as palate,
        chromium() as browser,
    ):
        page = browser.new_page(viewport=DESKTOP)
        pages = run_protocol(palate, page, koala_prompts(options.prompts), writer=model, judge=model, scorer=scorer)
        print(f"The journey took {time.monotonic() - started:.0f} seconds.\n")
        for judge, text in pages.items():
            print(*(line for line in text.splitlines() if "verdict" in line or "favours" in line), sep="\n")
            print(palate.run("winrate", "--study", "koala", "--baseline", BASELINE, "--judge", judge).stdout)
        print(palate.run("winrate", "--study", "koala", "--baseline", BASELINE, "--by", "judges").stdout)


if __name__ == "__main__":
    main()
