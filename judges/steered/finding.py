"""A steered model is an ordinary live one, known by its model id and by the plain model at the same endpoint."""

from collections.abc import Iterable
from dataclasses import dataclass

from steering.names import VANILLA, ModelName, read_name
from studies.models import Contestant


@dataclass(frozen=True)
class Steered:
    contestant: Contestant
    name: ModelName
    plain: Contestant


def by_name(contestants: Iterable[Contestant], endpoint_id: int | None) -> dict[ModelName, Contestant]:
    """Of several with one id the oldest counts, since the others are prompted variants or changed copies."""
    found: dict[ModelName, Contestant] = {}
    for contestant in sorted(contestants, key=lambda each: each.pk):
        name = read_name(contestant.model_id)
        if name and contestant.endpoint_id == endpoint_id:
            found.setdefault(name, contestant)
    return found


def steered_among(live: list[Contestant]) -> list[Steered]:
    found = []
    for endpoint_id in dict.fromkeys(contestant.endpoint_id for contestant in live):
        models = by_name(live, endpoint_id)
        if plain := models.pop(VANILLA, None):
            found += [Steered(model, name, plain) for name, model in models.items() if are_set_alike(model, plain)]
    return found


def are_set_alike(one: Contestant, other: Contestant) -> bool:
    """If not, a win may be owed to a token cap or a system prompt, and not to the steering."""
    return all(getattr(one, field) == getattr(other, field) for field in ("system_prompt", "settings", "extra_body"))
