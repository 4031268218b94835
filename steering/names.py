"""What `palate steer serve` calls its models, such as `guided/concise+simple`."""

from enum import StrEnum
from typing import NamedTuple

from steering.preferences import Profile, read_profile, spell
from steering.problems import SteeringError

PAIRS_REWARD = "reward"  # The one that `palate steer reward` trains.


class Method(StrEnum):
    VANILLA = "vanilla"
    PROMPTED = "prompted"
    GUIDED = "guided"
    SOUP = "soup"
    TUNED = "tuned"

    @property
    def is_instructed(self) -> bool:
        return self in (Method.PROMPTED, Method.GUIDED)

    @property
    def description(self) -> str:
        return _DESCRIPTIONS[self]


_DESCRIPTIONS = {
    Method.VANILLA: "The model as it is.",
    Method.PROMPTED: "Told what you like.",
    Method.GUIDED: "Told what you like, and nudged that way at every word.",
    Method.SOUP: "Trained for each thing that you like, and then blended.",
    Method.TUNED: "Trained for all that you like at once.",
}


class ModelName(NamedTuple):
    method: Method
    profile: Profile = ()

    def __str__(self) -> str:
        return f"{self.method}/{spell(self.profile)}" if self.profile else self.method.value


VANILLA = ModelName(Method.VANILLA)
STEERED = (Method.PROMPTED, Method.GUIDED, Method.SOUP, Method.TUNED)


def read_name(text: str) -> ModelName | None:
    if text == Method.VANILLA:
        return VANILLA
    method, _, preferences = text.partition("/")
    if method not in STEERED:
        return None
    try:
        return ModelName(Method(method), read_profile(preferences))
    except SteeringError:
        return None


def reward_name(end: str) -> str:
    return f"reward/{end}"
