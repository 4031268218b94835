"""Stated preferences: their dimensions, the profiles that combine them, and models prompted with a profile."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import RestrictedError

from accounts import audit
from accounts.models import Person
from judges.models import Dimension, Profile, Variant
from steering.preferences import BUILT_IN
from studies.contestants import add_contestant
from studies.live.checks import check_live_model
from studies.live.versions import INHERITED
from studies.models import Contestant, Study, name_key

MAX_IN_PROFILE = 3
MAX_OWN_DIMENSIONS = 20
MAX_LABEL_CHARS = 30
MAX_WISH_CHARS = 1000


@dataclass(frozen=True)
class Preference:
    """One end of a dimension."""

    dimension: str
    end: str
    wish: str  # Both an instruction to a model and a judge's criterion.

    @property
    def name(self) -> str:
        return f"{self.dimension}: {self.end}"


def dimensions_of(study: Study) -> dict[str, list[Preference]]:
    ends = BUILT_IN | {dimension.name: dimension.ends for dimension in study.dimensions.all()}
    dimensions = {}
    for name, pair in ends.items():
        dimensions[name] = [Preference(name, label, wish) for label, wish in pair]
    return dimensions


def add_dimension(study: Study, name: str, ends: Sequence[tuple[str, str]]) -> Dimension:
    """`ends` are two of (label, wish)."""
    name = _label(name)
    ends = [(_label(label), " ".join(wish.split())) for label, wish in ends]
    if len(ends) != 2 or name_key(ends[0][0]) == name_key(ends[1][0]):
        raise ValidationError("A dimension needs two ends with different names.")
    if not all(0 < len(wish) <= MAX_WISH_CHARS for _, wish in ends):
        raise ValidationError(f"Describe each end in 1 to {MAX_WISH_CHARS:,} characters.")
    if study.dimensions.count() >= MAX_OWN_DIMENSIONS:
        raise ValidationError(f"A study can have at most {MAX_OWN_DIMENSIONS} dimensions of its own.")
    if name_key(name) not in map(name_key, dimensions_of(study)):
        dimension, is_new = study.dimensions.get_or_create(name=name, defaults={"ends": ends})
        if is_new:
            return dimension
    raise ValidationError(f"There is already a dimension named '{name}'.")


def _label(text: str) -> str:
    text = " ".join(text.split())
    if not 0 < len(text) <= MAX_LABEL_CHARS or ":" in text or not text.isprintable():
        raise ValidationError(
            f"A dimension and its ends need names of 1 to {MAX_LABEL_CHARS} characters, with no colon."
        )
    return text


def remove_dimension(dimension: Dimension) -> None:
    for profile in dimension.study.profiles.all():
        if any(name.startswith(f"{dimension}: ") for name in profile.wishes):
            raise ValidationError(f"The profile “{profile}” uses this dimension. Remove that first.")
    dimension.delete()


def add_profile(study: Study, names: Sequence[str]) -> Profile:
    """`names` are such as "Length: concise". Returns the study's profile of just these, if it has one."""
    known: dict[str, Preference] = {}
    for ends in dimensions_of(study).values():
        known |= {preference.name: preference for preference in ends}
    for name in names:
        if name not in known:
            raise ValidationError(f"There is no preference '{name[:80]}'. Choose from: {', '.join(known)}.")
    chosen = [preference for name, preference in known.items() if name in names]
    if not 1 <= len(chosen) <= MAX_IN_PROFILE:
        raise ValidationError(f"Choose 1 to {MAX_IN_PROFILE} preferences for a profile.")
    if len({preference.dimension for preference in chosen}) < len(chosen):
        raise ValidationError("A profile can hold only one end of each dimension.")
    preferences = [[preference.name, preference.wish] for preference in chosen]
    name = ", ".join(preference.name for preference in chosen)
    return study.profiles.get_or_create(name=name, defaults={"preferences": preferences})[0]


def remove_profile(profile: Profile) -> None:
    try:
        profile.delete()
    except RestrictedError:
        raise ValidationError(f"“{profile}” is in use by a prompted variant or a judge.") from None


@transaction.atomic
def add_variant(base: Contestant, profile: Profile, name: str = "", *, by: Person | None) -> Contestant:
    """A contestant like `base`, with the profile's instructions after its system prompt."""
    if not base.study.contestants.live().filter(pk=base.pk).exists() or profile.study_id != base.study_id:
        raise ValidationError("A prompted variant needs one of this study's live models, and one of its profiles.")
    fields = {field: getattr(base, field) for field in INHERITED}
    system_prompt = f"{base.system_prompt}\n\n{profile.instructions}".strip()
    check_live_model(replace(base.live_model, system_prompt=system_prompt))
    fields["system_prompt"] = system_prompt
    ends = ", ".join(preference.partition(": ")[2] for preference in profile.wishes)
    contestant = add_contestant(base.study, name or f"{base.name[:100]} ({ends})", **fields)
    Variant.objects.create(contestant=contestant, profile=profile)
    audit.record("model added", by=by, detail=f"{contestant} in {base.study.slug}, at {base.endpoint}")
    return contestant
