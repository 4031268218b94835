"""`palate steer train`, stage by stage. A stage whose result is in the folder is not done again."""

import random
from collections import Counter
from collections.abc import Sequence

import torch

from steering.chats import Messages
from steering.folder import Folder, Recipe, Tunings, write_json
from steering.guide import Guide
from steering.models import Model, load_reader, load_writer
from steering.preferences import Profile, instructions_for, opposite_of, spell
from steering.problems import SteeringError
from steering.reward import Reward, features_of
from steering.training.adapters import Example, train_adapter
from steering.training.answers import Answer, best_of, sample_answers
from steering.training.guide import train_guide
from steering.training.progress import progress, say
from steering.training.reward import FEWEST_PROMPTS, Contrast, fit_reward
from steering.training.strength import Tuner

HELD_OUT_SHARE = 6  # One prompt in so many.
MOST_HELD_OUT = 32
SPARE_TOKENS = 32  # An answer can take more tokens when its text is read again.


def train(recipe: Recipe, prompts: Sequence[Messages], folder: Folder) -> Tunings:
    run = _Run(recipe, prompts, folder)
    with folder.taken():
        folder.require_same(recipe)
        write_json(folder.recipe, recipe)
        return run.work()


class _Run:
    def __init__(self, recipe: Recipe, prompts: Sequence[Messages], folder: Folder) -> None:
        self.recipe = recipe
        self.folder = folder
        self.writer = load_writer(recipe.model)
        self.reader = load_reader(recipe.reader, whole=recipe.reads_all_layers)
        if self.reader.tokenizer.get_vocab() != self.writer.tokenizer.get_vocab():
            raise SteeringError(f"{recipe.guide} cannot guide {recipe.model}, as their tokenizers differ.")
        usable = self._that_fit(prompts)
        held_out = min(max(len(usable) // HELD_OUT_SHARE, 1), MOST_HELD_OUT)
        self.held_out = usable[:held_out]
        self.prompts = usable[held_out:]
        self.rewards: dict[str, Reward] = {}
        self._features: dict[tuple[int, str], torch.Tensor] = {}

    def work(self) -> Tunings:
        singles = [(end,) for end in self.recipe.ends]
        answers = {}
        for profile in dict.fromkeys([*singles, *self.recipe.profiles]):
            answers[profile] = sample_answers(self.writer, self.prompts, profile, self.recipe, self.folder)
        for end in self.recipe.ends:
            self.rewards[end] = self._reward(end, answers[(end,)], answers[(opposite_of(end),)])
        kept = {profile: self._keep_best(profile, own) for profile, own in answers.items()}
        guide = self._guide(kept)
        for profile in self.recipe.profiles:
            if not self.folder.adapter(profile).exists():
                train_adapter(self.writer, self._examples(self.writer, kept[profile]), self.folder.adapter(profile))
        tuner = Tuner(self.writer, guide, self.rewards, self.held_out, self.recipe.max_tokens)
        tunings = {spell(profile): tuner.tune(profile, self.folder) for profile in self.recipe.profiles}
        write_json(self.folder.tuning, tunings)
        return tunings

    def _that_fit(self, prompts: Sequence[Messages]) -> list[Messages]:
        """Shuffled, since files are often sorted by topic."""
        context = min(self.writer.context, self.reader.context)
        room = context - self.recipe.max_tokens - SPARE_TOKENS
        longest = max(map(instructions_for, self.recipe.profiles), key=len)
        usable = []
        left_out: Counter[str] = Counter()
        for messages in prompts:
            try:
                self.reader.prompt_tokens(messages)  # A guide has a template of its own.
                length = len(self.writer.prompt_tokens(messages, longest))
            except SteeringError as refusal:
                left_out[str(refusal)] += 1
                continue
            if length > room:
                left_out[f"They and an answer do not fit the model's {context:,} tokens."] += 1
            else:
                usable.append(messages)
        for reason, count in left_out.items():
            say(f"Prompts left out: {count:,}. {reason}")
        if len(usable) <= FEWEST_PROMPTS:
            raise SteeringError(f"Training needs at least {FEWEST_PROMPTS + 1} prompts, and does best with hundreds.")
        return random.Random(0).sample(usable, len(usable))

    def _reward(self, end: str, wanted: list[Answer], opposite: list[Answer]) -> Reward:
        """It learns to tell the answers that were asked to be so from those that were asked for the opposite."""
        path = self.folder.reward(end)
        if path.exists():
            return Reward.load(path)
        contrasts = []
        for answer in progress(f"Reward model, {end}", iterable=wanted, unit="answer"):
            for rival in (each for each in opposite if each.prompt == answer.prompt):
                contrasts.append(Contrast(answer.prompt, self._features_of(answer), self._features_of(rival)))
        reward, accuracy = fit_reward(contrasts, model=self.recipe.reader, whole=self.recipe.reads_all_layers)
        say(f"On prompts that it did not see, it tells {end} from {opposite_of(end)} in {accuracy:.0%} of pairs.")
        reward.save(path)
        return reward

    def _keep_best(self, profile: Profile, answers: list[Answer]) -> list[Answer]:
        if any(answer.score is None for answer in answers):
            for answer in answers:
                answer.score = sum(self.rewards[end].score(self._features_of(answer)) for end in profile)
            write_json(self.folder.answers(profile), answers)
        return best_of(answers)

    def _guide(self, kept: dict[Profile, list[Answer]]) -> Guide:
        if not self.folder.guide.exists():
            examples = {end: self._examples(self.reader, kept[(end,)]) for end in self.recipe.ends}
            train_guide(self.reader, examples, self.writer.endings).save(self.folder.guide)
        return Guide.load(self.folder.guide, self.reader, self.writer.endings)

    def _examples(self, model: Model, answers: list[Answer]) -> list[Example]:
        return [(model.prompt_tokens(self.prompts[answer.prompt]), answer.tokens) for answer in answers]

    def _features_of(self, answer: Answer) -> torch.Tensor:
        key = (answer.prompt, answer.text)
        if key not in self._features:
            self._features[key] = features_of(self.reader, self.prompts[answer.prompt], answer.text)
        return self._features[key]
