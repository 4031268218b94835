"""`palate steer train`, `reward` and `serve`, which need torch but no database. `compare` is the other way round."""

import argparse
import os
import sys
from collections.abc import Callable, Iterator
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

from steering.folder import MOST_STRENGTH, Folder, Recipe, Trial, Tuning, digest_of, read_json
from steering.preferences import DIMENSION_OF, Profile, profiles_from, read_end, read_profile, spell
from steering.problems import SteeringError

if TYPE_CHECKING:
    from exchange.readers import Notice, Options

DEFAULT_PORT = 8200
REWARD_MODEL = "HuggingFaceTB/SmolLM2-360M-Instruct"
NO_EXTRA = "Steering needs Palate's `steering` extra. In a checkout, `make steering` installs it."


def main(arguments: list[str]) -> None:
    options = _parser().parse_args(arguments)

    # Here and below, imported late: help and a mistyped option should not wait for torch.
    from exchange.rank.ranking import REMEDIES
    from exchange.readers import ReadError

    try:
        if not all(map(find_spec, ("torch", "transformers", "peft"))):
            raise SteeringError(NO_EXTRA)
        options.run(options)
    except ReadError as error:
        sys.exit(f"palate: {error.worded(REMEDIES)}")
    except SteeringError as error:
        sys.exit(f"palate: {error}")


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser("palate steer", description="Steer an open model to a preference.")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")

    train = _add_command(commands, "train", _train, "Train a guide, adapters and reward models. Repeat it to resume.")
    add = train.add_argument
    add("--model", required=True, metavar="ID", help="a chat model's name on Hugging Face, or its folder")
    add("--prompts", required=True, type=Path, metavar="FILE")
    add("--prefer", required=True, action="append", metavar="PREFERENCE", help=f"any of {', '.join(DIMENSION_OF)}")
    add("--profile", action="append", metavar="A+B", help="a combination to train; can be repeated (default: all)")
    add("--guide", default="", metavar="ID", help="a small model with the same tokenizer (default: its first layers)")
    add("--samples", type=_within(int, 1, 32), default=4, metavar="N", help="answers to each prompt (default: 4)")
    add("--max-tokens", type=_within(int, 4, 4096), default=256, metavar="N", help="in each (default: 256)")
    _add_training_options(train)

    reward = _add_command(commands, "reward", _reward, "Train a reward model on chosen and rejected pairs.")
    reward.add_argument("--pairs", required=True, type=Path, metavar="FILE", help="as from `palate export pairs`")
    reward.add_argument("--model", metavar="ID", help=f"reads the answers (default: the folder's, or {REWARD_MODEL})")
    _add_training_options(reward)

    serve = _add_command(commands, "serve", _serve, "Serve what was trained, as an OpenAI-compatible API.")
    add = serve.add_argument
    add("folder", type=Path, metavar="DIR")
    add("--host", default="127.0.0.1", help="the address to listen on (default: %(default)s)")
    add("--port", type=int, default=DEFAULT_PORT, help="default: %(default)s")
    strength = _within(float, 0, MOST_STRENGTH)
    add("--strength", type=strength, help="of guidance (default: what training chose for each)")

    commands.add_parser("compare", help="Add the served methods to a study, judge them, and print their win rates.")
    return parser


def _add_command(
    commands: argparse._SubParsersAction, name: str, run: Callable[[argparse.Namespace], None], about: str
) -> argparse.ArgumentParser:
    parser = commands.add_parser(name, help=about, description=about)
    parser.set_defaults(run=run)
    return parser


def _add_training_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--out", required=True, type=Path, metavar="DIR")
    parser.add_argument("--encoding", default="", metavar="NAME", help="such as cp1252, if it is guessed wrongly")
    parser.add_argument("--map", action="append", default=[], metavar="COLUMN=ROLE", help="say what a column holds")


def _within(kind: Callable[[str], float], least: int, most: int) -> Callable[[str], float]:
    def number(text: str) -> float:
        if not least <= kind(text) <= most:
            raise argparse.ArgumentTypeError(f"must be from {least} to {most:,}")
        return kind(text)

    return number


def _train(options: argparse.Namespace) -> None:
    from exchange.terminal import draw_table
    from exchange.training_data import digests_of, read_prompts

    profiles = _profiles(options.prefer, options.profile)
    prompts = read_prompts(options.prompts, _reading(options))
    _warn(prompts.notices)
    recipe = Recipe(
        model=_findable(options.model),
        guide=_findable(options.guide),
        profiles=profiles,
        prompts=digests_of(prompts.items),
        conversations=digest_of(repr(prompts.items)),
        samples=options.samples,
        max_tokens=options.max_tokens,
    )
    folder = Folder(options.out)
    folder.require_same(recipe)

    from steering.training.run import train

    tunings = train(recipe, prompts.items, folder)
    rows = [row for profile, tuning in tunings.items() for row in _trial_rows(profile, tuning)]
    headings = ["Profile", "Strength", "Reward", "Perplexity", "Repetition", "Outcome"]
    print(draw_table(headings, rows, left=("Profile", "Outcome")))
    print("\nOn held-out prompts, each profile got the best rewarded strength that left its text sound, if any did.")
    print(f"Next: palate steer serve {options.out}")


def _trial_rows(profile: str, tuning: Tuning) -> Iterator[list[str]]:
    for trial in tuning.trials:
        figures = [f"{trial.reward:+.2f}", f"{trial.perplexity:.2f}", f"{trial.repetition:.1%}"]
        yield [profile, f"{trial.strength:g}", *figures, _outcome(trial, tuning)]


def _outcome(trial: Trial, tuning: Tuning) -> str:
    from steering.training.strength import is_sound

    prompted = tuning.trials[0]
    if trial is prompted:
        return "prompting alone"
    if trial.strength == tuning.strength:
        return "chosen" if is_sound(trial, prompted) else "the text suffers, but it is the gentlest: chosen"
    return "" if is_sound(trial, prompted) else "the text suffers"


def _profiles(preferences: list[str], combinations: list[str] | None) -> list[Profile]:
    possible = profiles_from(map(read_end, preferences))
    if combinations is None:
        return possible
    wanted = list(map(read_profile, combinations))
    for profile in wanted:
        if profile not in possible:
            raise SteeringError(f"The profile {spell(profile)} needs a --prefer for each of its preferences.")
    return [profile for profile in possible if len(profile) == 1 or profile in wanted]


def _reward(options: argparse.Namespace) -> None:
    from exchange.training_data import read_pairs

    pairs = read_pairs(options.pairs, _reading(options))
    _warn(pairs.notices)
    folder = Folder(options.out)
    usual = read_json(folder.recipe, Recipe).model if folder.recipe.exists() else REWARD_MODEL

    from steering.training.reward import train_on_pairs

    count, accuracy = train_on_pairs(pairs.items, _findable(options.model or usual), folder)
    print(f"Trained on {count:,} pairs. On prompts that it did not see, it picks the chosen answer in {accuracy:.0%}.")
    print(f"Next: palate steer serve {options.out}")


def _serve(options: argparse.Namespace) -> None:
    from django.core.management.base import CommandError

    from palate.management.listening import address_of, listen

    folder = Folder(options.folder)
    folder.require_trained()
    try:
        listener = listen(options.host, options.port)
    except CommandError as error:
        raise SteeringError(error) from None

    from steering.server.app import serve
    from steering.server.served import Served

    served = Served(folder, strength=options.strength)
    print(f"Serving at {address_of(listener)}/v1")
    print(f"Models: {', '.join(served.chat_names) or 'none'}")
    print(f"Reward models, on the route classify: {', '.join(served.rewards)}", flush=True)
    serve(served, listener)


def _reading(options: argparse.Namespace) -> "Options":
    from exchange.readers import Options
    from exchange.readers.columns.mapping import parse_mapping

    return Options(encoding=options.encoding, columns=parse_mapping(options.map))


def _warn(notices: list["Notice"]) -> None:
    from exchange.rank.ranking import REMEDIES

    for notice in notices:
        print(notice.worded(REMEDIES), file=sys.stderr)


def _findable(model: str) -> str:
    """A model's folder must be found again from wherever the server starts."""
    return str(Path(model).resolve()) if os.path.isdir(model) else model  # noqa: PTH112 (Path("") is a folder)
