"""The built-in dimensions on which answers differ, and the profiles that combine their ends."""

from collections.abc import Iterable
from itertools import combinations

from steering.problems import SteeringError

Profile = tuple[str, ...]  # One end each of some dimensions, in alphabetical order.

BUILT_IN = {
    "Expertise": [
        ("simple", "Write so that a schoolchild can follow: use everyday words and short sentences, and no jargon."),
        ("specialist", "Write for specialists: use the field's precise terms, go into depth and skip the basics."),
    ],
    "Length": [
        ("concise", "Be concise: give what was asked for in as few words as will do, with no preamble or repetition."),
        ("thorough", "Be thorough: cover everything relevant, with explanations, details and examples."),
    ],
    "Tone": [
        ("friendly", "Be friendly: sound warm and encouraging, as if talking to someone you like."),
        ("blunt", "Be blunt: say it straight, with no pleasantries, praise or softening."),
    ],
}
DIMENSION_OF = {end: dimension for dimension, ends in BUILT_IN.items() for end, _ in ends}


def full_name(end: str) -> str:
    """As a study's profiles and verdicts have it."""
    return f"{DIMENSION_OF[end]}: {end}"


def opposite_of(end: str) -> str:
    return next(other for other, _ in BUILT_IN[DIMENSION_OF[end]] if other != end)


def instructions_for(profile: Profile) -> str:
    return "\n".join(dict(BUILT_IN[DIMENSION_OF[end]])[end] for end in profile)


def read_end(text: str) -> str:
    """From "concise" or "Length: concise"."""
    typed = "".join(text.split()).casefold()
    for end in DIMENSION_OF:
        if typed in (end, full_name(end).replace(" ", "").casefold()):
            return end
    raise SteeringError(f"There is no preference {text[:80]!r}. Choose from: {', '.join(DIMENSION_OF)}.")


def read_profile(text: str) -> Profile:
    """From "concise+simple", in any order."""
    profile = tuple(sorted({read_end(part) for part in text.split("+")}))
    if not _is_consistent(profile):
        raise SteeringError(f"A profile can hold only one end of each dimension, and {text[:80]!r} holds both.")
    return profile


def spell(profile: Profile) -> str:
    return "+".join(profile)


def profiles_from(ends: Iterable[str]) -> list[Profile]:
    """Every way to combine them, the smallest first."""
    ordered = sorted(set(ends))
    profiles: list[Profile] = []
    for size in range(1, len(BUILT_IN) + 1):
        profiles += filter(_is_consistent, combinations(ordered, size))
    return profiles


def _is_consistent(profile: Profile) -> bool:
    return len({DIMENSION_OF[end] for end in profile}) == len(profile)
