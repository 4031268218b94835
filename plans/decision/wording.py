"""The decision in sentences."""

from dataclasses import dataclass

from django.template.defaultfilters import pluralize
from django.utils.text import get_text_list
from scipy.special import expit

from rankings.boards import Json
from rankings.stats.scale import POINTS_PER_LOGIT
from rankings.stats.verdict import PROBABLY, chance, count_votes

NUMBERS = ("one", "two", "three")
ORDINALS = ("first", "second", "third")


@dataclass(frozen=True)
class Advice:
    headline: str
    reason: str


def advise(found: Json, options: list[Json], sets: list[Json]) -> Advice:
    leader, size = options[0], found["recommended"]
    name, outcome = leader["contestant"], found["outcome"]
    behind = count_points(leader["at_most_behind"])
    may_trail = leader["at_most_behind"] >= 1
    if outcome == "too_few_votes":
        risk = (
            f", and could trail the true best by up to {behind}"
            if may_trail
            else ", but on so few votes that can change"
        )
        return Advice(
            "Too few votes to decide.",
            f"{name} leads after {count_votes(found['votes'])}. It is {chance(leader['p_best'])} likely to be the "
            f"team’s best{risk}. Ask for more votes, on as many prompts as you can.",
        )
    if outcome == "several":
        shares = [f"{taker['contestant']} for {count_people(taker['people'])}" for taker in sets[size - 1]["takers"]]
        reasons = " ".join(each["words"] for each in sets[1 : size + 1])
        return Advice(f"Get {NUMBERS[size - 1]}: {get_text_list(list(shares), 'and')}.", reasons)
    sure = f"{name} is {chance(leader['p_best'])} likely to be the team’s best"
    sure += f", and is unlikely to trail by more than {behind}." if may_trail else "."
    if leader["p_best"] < PROBABLY:
        rival = max(options[1:], key=lambda option: option["p_best"])
        sure = f"The lead is narrow. {sure} Its nearest rival is {rival['contestant']}."
    second = sets[1]["words"] if sets[1:] else "It comes first for everyone who has voted."
    if outcome == "maybe_several":
        return Advice(f"Start with {name}. More votes will show whether a second model pays.", f"{sure} {second}")
    return Advice(f"One model is enough: give everyone {name}.", f"{sure} {second}")


def gain_in_words(size: int, gain: Json) -> str:
    wins = round(win_rate(gain["value"]) - 50)
    worth = f"about {wins} more {'win' if wins == 1 else 'wins'}" if wins > 0 else "less than one more win"
    return (
        f"A {ORDINALS[size - 1]} model gains the average person {count_points(gain['value'])} "
        f"(likely {signed(gain['low'])} to {signed(gain['high'])}): {worth} in 100 comparisons."
    )


def win_rate(points: float) -> float:
    """How many comparisons in 100 a lead of so many points wins."""
    return 100 * float(expit(points / POINTS_PER_LOGIT))


def signed(points: float) -> str:
    return f"{round(points)}".replace("-", "\N{MINUS SIGN}")


def count_points(points: float) -> str:
    return f"{signed(points)} point{pluralize(abs(round(points)))}"


def count_people(people: int) -> str:
    return "1 person" if people == 1 else f"{people:,} people"


def per_thousand(dollars: float) -> str:
    """What 1,000 replies cost."""
    amount = 1000 * dollars
    return f"${amount:.2g}" if 0.0001 <= amount < 0.01 else f"${amount:,.{2 if 0 < amount < 100 else 0}f}"


def seconds(amount: float) -> str:
    return f"{amount:.2g} s" if amount < 10 else f"{amount:,.0f} s"
