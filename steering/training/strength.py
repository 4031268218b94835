"""Choosing how hard to guide, on prompts that nothing was trained on."""

from collections.abc import Mapping, Sequence
from statistics import fmean

from steering.chats import Messages
from steering.decoding import Draft, write_batches
from steering.folder import Folder, Trial, Tuning, read_json, write_json
from steering.guide import Guidance, Guide
from steering.models import Model
from steering.preferences import instructions_for
from steering.reward import Reward, features_of
from steering.soundness import perplexity, repetition
from steering.training.progress import progress

STRENGTHS = (0.5, 1.0, 2.0, 4.0)
# How much worse than with prompting alone the text may get.
MOST_PERPLEXITY_RATIO = 1.25  # At 1.5, some held-out answers were already nonsense.
MOST_ADDED_REPETITION = 0.05


def tune_strength(
    writer: Model, guide: Guide, rewards: Mapping[str, Reward], prompts: Sequence[Messages], cap: int, folder: Folder
) -> Tuning:
    trials = []
    for strength in (0.0, *STRENGTHS):
        path = folder.trial(strength)
        if not path.exists():
            write_json(path, _try(writer, guide, rewards, prompts, cap, strength))
        trials.append(read_json(path, Trial))
    return Tuning(choose(trials), trials)


def choose(trials: Sequence[Trial]) -> float:
    """The best rewarded of those that leave the text sound, or else the gentlest. The first trial has no guidance."""
    prompted, *guided = trials
    sound = [trial for trial in guided if is_sound(trial, prompted)]
    return max(sound or guided[:1], key=lambda trial: trial.reward).strength


def is_sound(trial: Trial, prompted: Trial) -> bool:
    is_fluent = trial.perplexity <= MOST_PERPLEXITY_RATIO * prompted.perplexity
    return is_fluent and trial.repetition <= prompted.repetition + MOST_ADDED_REPETITION


def _try(
    writer: Model, guide: Guide, rewards: Mapping[str, Reward], prompts: Sequence[Messages], cap: int, strength: float
) -> Trial:
    scores = []
    texts = []
    answers = []
    for end, reward in progress(f"Strength {strength:g}", iterable=rewards.items(), unit="preference"):
        drafts = {}
        for place, messages in enumerate(prompts):
            told = writer.prompt_tokens(messages, instructions_for((end,)))
            drafts[Draft(told, cap, guide.reader.prompt_tokens(messages), seed=place)] = messages
        for batch in write_batches(writer, list(drafts), Guidance(guide, (end,), strength)):
            for draft in batch:
                texts.append(writer.text_of(draft.tokens))
                scores.append(reward.score(features_of(guide.reader, drafts[draft], texts[-1])))
                answers.append((writer.prompt_tokens(drafts[draft]), draft.tokens))
    return Trial(strength, fmean(scores), perplexity(writer, answers), repetition(texts))
