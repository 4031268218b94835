"""Choosing how hard to guide each profile, on prompts that nothing was trained on."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean

from steering.chats import Messages
from steering.decoding import Draft, write_batches
from steering.folder import Folder, Trial, Tuning, read_json, write_json
from steering.guide import Guidance, Guide
from steering.models import Model
from steering.preferences import Profile, instructions_for, spell
from steering.reward import Reward, features_of
from steering.soundness import perplexity, repetition
from steering.training.progress import progress

STRENGTHS = (1, 2, 3, 4)
SAMPLES = 3  # Of each prompt. With one, a single answer that loops can decide a trial.
# How much worse than with prompting alone the text may get.
MOST_PERPLEXITY_RATIO = 1.25  # At 1.5, some held-out answers were already nonsense.
MOST_ADDED_REPETITION = 0.05


@dataclass(frozen=True)
class Tuner:
    writer: Model
    guide: Guide
    rewards: Mapping[str, Reward]
    prompts: Sequence[Messages]
    cap: int

    def tune(self, profile: Profile, folder: Folder) -> Tuning:
        trials: list[Trial] = []
        strengths = [0.0, *strengths_for(profile)]
        with progress(f"Strength, {spell(profile)}", total=len(strengths), unit="trial") as bar:
            for strength in strengths:
                path = folder.trial(profile, strength)
                if not path.exists():
                    write_json(path, self._try(profile, strength))
                trials.append(read_json(path, Trial))
                bar.update()
                if strength and not is_sound(trials[-1], trials[0]):
                    break  # A stronger one could pass only by luck.
            bar.total = len(trials)  # Or stopping early would look like a failure.
        return Tuning(choose(trials), trials)

    def _try(self, profile: Profile, strength: float) -> Trial:
        drafts = {}
        for place, messages in enumerate([*self.prompts] * SAMPLES):
            told = self.writer.prompt_tokens(messages, instructions_for(profile))
            drafts[Draft(told, self.cap, self.guide.reader.prompt_tokens(messages), seed=place)] = messages
        scores = []
        texts = []
        answers = []
        for batch in write_batches(self.writer, list(drafts), Guidance(self.guide, profile, strength)):
            for draft in batch:
                texts.append(self.writer.text_of(draft.tokens))
                features = features_of(self.guide.reader, drafts[draft], texts[-1])
                scores += [self.rewards[end].score(features) for end in profile]
                answers.append((self.writer.prompt_tokens(drafts[draft]), draft.tokens))
        return Trial(strength, fmean(scores), perplexity(self.writer, answers), repetition(texts))


def strengths_for(profile: Profile) -> list[float]:
    """Its preferences' pushes add up, so they share each strength."""
    return [round(strength / len(profile), 2) for strength in STRENGTHS]


def choose(trials: Sequence[Trial]) -> float:
    """The best rewarded of those that leave the text sound, or else the gentlest. The first trial has no guidance."""
    prompted, *guided = trials
    sound = [trial for trial in guided if is_sound(trial, prompted)]
    return max(sound or guided[:1], key=lambda trial: trial.reward).strength


def is_sound(trial: Trial, prompted: Trial) -> bool:
    is_fluent = trial.perplexity <= MOST_PERPLEXITY_RATIO * prompted.perplexity
    return is_fluent and trial.repetition <= prompted.repetition + MOST_ADDED_REPETITION
