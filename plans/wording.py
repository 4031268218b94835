"""Words that every kind of plan uses."""

from scipy.special import expit

from rankings.stats.scale import POINTS_PER_LOGIT

NUMBERS = ("one", "two", "three", "four", "five")


def win_rate(points: float) -> float:
    """How many comparisons in 100 a lead of so many points wins."""
    return 100 * float(expit(points / POINTS_PER_LOGIT))


def count_people(people: int) -> str:
    return "1 person" if people == 1 else f"{people:,} people"
