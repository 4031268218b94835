"""The folder in which training leaves its work. A file appears whole or not at all, so a run can stop anywhere."""

import hashlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Annotated, Any, Literal, TypeVar

from filelock import FileLock, Timeout
from pydantic import Field, TypeAdapter, ValidationError

from steering.preferences import Profile, opposite_of, spell
from steering.problems import SteeringError

Stored = TypeVar("Stored")

MOST_STRENGTH = 100


@dataclass(frozen=True)
class Recipe:
    """What a training run was asked for."""

    model: str
    guide: str  # Empty: the model's own first layers.
    profiles: list[Profile]  # Each preference by itself, and the combinations that get an adapter.
    prompts: list[str]  # A digest of each one's question.
    conversations: str  # A digest of them all, with what comes before each question.
    samples: int
    max_tokens: int
    format: Literal[1] = 1

    @property
    def reader(self) -> str:
        """The model whose states the guide and the reward models read."""
        return self.guide or self.model

    @property
    def reads_all_layers(self) -> bool:
        return bool(self.guide)

    @property
    def preferences(self) -> list[str]:
        return [profile[0] for profile in self.profiles if len(profile) == 1]

    @property
    def ends(self) -> list[str]:
        """A preference is learned by contrast, so its opposite is sampled too."""
        return sorted({*self.preferences, *map(opposite_of, self.preferences)})


@dataclass(frozen=True)
class Trial:
    """How guidance of one strength did on the held-out prompts."""

    strength: float
    reward: float
    perplexity: float
    repetition: float


@dataclass(frozen=True)
class Tuning:
    strength: Annotated[float, Field(ge=0, le=MOST_STRENGTH)]
    trials: list[Trial]


Tunings = dict[str, Tuning]  # By profile, as it is spelled.


@dataclass(frozen=True)
class Folder:
    path: Path

    @property
    def recipe(self) -> Path:
        return self.path / "steering.json"

    @property
    def guide(self) -> Path:
        return self.path / "guide.safetensors"

    @property
    def tuning(self) -> Path:
        """Written last, so it marks a finished run."""
        return self.path / "strength.json"

    @property
    def pairs_reward(self) -> Path:
        return self.path / "reward.safetensors"

    def answers(self, profile: Profile) -> Path:
        return self.path / "answers" / f"{spell(profile)}.json"

    def reward(self, end: str) -> Path:
        return self.path / "rewards" / f"{end}.safetensors"

    def adapter(self, profile: Profile) -> Path:
        return self.path / "adapters" / spell(profile)

    def trial(self, profile: Profile, strength: float) -> Path:
        return self.path / "trials" / spell(profile) / f"{strength:g}.json"

    @contextmanager
    def taken(self) -> Iterator[None]:
        self.path.mkdir(parents=True, exist_ok=True)
        try:
            with FileLock(self.path / ".lock", blocking=False):
                yield
        except Timeout:
            raise SteeringError(f"Another run is at work in {self.path}.") from None

    def require_trained(self) -> None:
        if self.recipe.exists() and not self.tuning.exists():
            raise SteeringError(f"The training in {self.path} is not finished. Repeat its command to resume it.")
        if not (self.recipe.exists() or self.pairs_reward.exists()):
            raise SteeringError(f"{self.path} holds nothing from `palate steer train` or `palate steer reward`.")

    def require_same(self, recipe: Recipe) -> None:
        if not self.recipe.exists():
            if any(self.path.glob("answers/*.json")):  # They may answer other prompts.
                raise SteeringError(f"{self.path} holds a run without its {self.recipe.name}. Choose another --out.")
            return
        earlier = asdict(read_json(self.recipe, Recipe))
        differing = [name.replace("_", " ") for name, value in asdict(recipe).items() if value != earlier[name]]
        if differing:
            raise SteeringError(
                f"{self.path} holds a run with other settings: {', '.join(differing)}. "
                "Repeat its command to resume it, or choose another --out."
            )


def digest_of(question: str) -> str:
    """Tells whether a prompt was trained on, without showing it."""
    words = " ".join(question.casefold().split())
    return hashlib.sha256(words.encode()).hexdigest()[:16]


@contextmanager
def placing(path: Path) -> Iterator[Path]:
    """Yields where to write a file or a folder, and then moves it to `path`."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f"{path.name}.part")
    yield draft
    draft.replace(path)


def write_json(path: Path, value: Any) -> None:
    with placing(path) as draft:
        draft.write_bytes(TypeAdapter(Any).dump_json(value))


def read_json(path: Path, kind: type[Stored]) -> Stored:
    try:
        return TypeAdapter(kind).validate_json(path.read_bytes())
    except ValidationError:
        raise damaged(path) from None


def damaged(path: Path) -> SteeringError:
    return SteeringError(f"{path} is damaged, or is from a later release. Remove it, and run the training again.")
