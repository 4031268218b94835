"""Everything in a folder, loaded and ready to answer. Only one thread may run its models."""

from collections.abc import Iterator, Sequence
from functools import cache

from steering.adapters import Adapters
from steering.chats import Messages
from steering.decoding import Draft, write_steps
from steering.folder import Folder, Recipe, Tunings, damaged, read_json
from steering.guide import Guidance, Guide
from steering.models import Model, load_reader, load_writer
from steering.names import PAIRS_REWARD, STEERED, VANILLA, Method, ModelName, reward_name
from steering.preferences import Profile, instructions_for, spell
from steering.reward import Reward, features_of


class Writers:
    """The chat model, under each of its names."""

    def __init__(self, folder: Folder, recipe: Recipe, reader: Model, strength: float | None) -> None:
        self.recipe = recipe
        self.model = load_writer(recipe.model)
        self.guide = Guide.load(folder.guide, reader, self.model.endings)
        self.adapters = Adapters(self.model, folder, recipe.profiles)
        self.strengths = _chosen_strengths(folder, recipe)
        if strength is not None:
            self.strengths = dict.fromkeys(recipe.profiles, strength)
        self.names = [VANILLA]
        for profile in recipe.profiles:
            self.names += [ModelName(method, profile) for method in STEERED]

    def draft(self, name: ModelName, messages: Messages, max_tokens: int) -> Draft:
        """Raises TooLong. An answer that would not fit the context is cut there."""
        instructions = instructions_for(name.profile) if name.method.is_instructed else ""
        draft = Draft(self.model.prompt_tokens(messages, instructions), max_tokens)
        readings = [(self.model, draft.prompt)]
        if name.method is Method.GUIDED:
            draft.bare_prompt = self.guide.reader.prompt_tokens(messages)
            readings.append((self.guide.reader, draft.bare_prompt))
        for model, prompt in readings:
            model.require_room(len(prompt) + 1)
            draft.max_tokens = min(draft.max_tokens, model.context - len(prompt))
        return draft

    def write_steps(self, name: ModelName, drafts: Sequence[Draft]) -> Iterator[bool]:
        """Steps for other names can come in between."""
        guidance = None
        if name.method is Method.GUIDED:
            guidance = Guidance(self.guide, name.profile, self.strengths[name.profile])
        self.adapters.choose(name)
        for goes_on in write_steps(self.model, drafts, guidance):
            yield goes_on
            self.adapters.choose(name)


def _chosen_strengths(folder: Folder, recipe: Recipe) -> dict[Profile, float]:
    tunings = read_json(folder.tuning, Tunings)
    try:
        return {profile: tunings[spell(profile)].strength for profile in recipe.profiles}
    except KeyError:
        raise damaged(folder.tuning) from None


class Served:
    def __init__(self, folder: Folder, *, strength: float | None = None) -> None:
        """With no `strength`, it guides each profile as hard as training chose."""
        self.writers: Writers | None = None
        self.rewards: dict[str, Reward] = {}
        self._reader = cache(load_reader)
        folder.require_trained()
        if folder.recipe.exists():
            recipe = read_json(folder.recipe, Recipe)
            reader = self._reader(recipe.reader, whole=recipe.reads_all_layers)
            self.writers = Writers(folder, recipe, reader, strength)
            self.rewards = {reward_name(end): Reward.load(folder.reward(end)) for end in recipe.ends}
        if folder.pairs_reward.exists():
            self.rewards[PAIRS_REWARD] = Reward.load(folder.pairs_reward)
        for reward in self.rewards.values():
            self._reader(reward.model, whole=reward.is_whole)

    @property
    def chat_names(self) -> list[str]:
        return list(map(str, self.writers.names)) if self.writers else []

    def score(self, name: str, messages: Messages, answer: str) -> float:
        reward = self.rewards[name]
        reader = self._reader(reward.model, whole=reward.is_whole)
        return reward.score(features_of(reader, messages, answer))
