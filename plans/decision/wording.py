"""The decision in sentences."""

from collections.abc import Mapping
from dataclasses import dataclass

from django.template.defaultfilters import pluralize
from django.utils.text import get_text_list
from scipy.special import expit

from plans.parts import ModelFinding, TeamDecision
from rankings.stats.figures import Estimate
from rankings.stats.scale import POINTS_PER_LOGIT
from rankings.stats.verdict import PROBABLY, chance, count_votes
from studies.models import Contestant

NUMBERS = ("one", "two", "three")
ORDINALS = ("first", "second", "third")


@dataclass(frozen=True)
class Advice:
    headline: str
    reason: str


def advise(found: TeamDecision, contestants: Mapping[str, Contestant]) -> Advice:
    leader = found.models[0]
    name = contestants[leader.model]
    if found.outcome == "too_few_votes":
        return Advice("Too few votes to decide.", _explain_too_few(leader, name, found.votes))
    if found.outcome == "several":
        return _advise_several(found, contestants)
    reason = f"{_describe_lead(found, contestants)} {_describe_second_model(found)}"
    if found.outcome == "maybe_several":
        return Advice(f"Start with {name}. More votes will show whether a second model pays.", reason)
    return Advice(f"One model is enough: give everyone {name}.", reason)


def _explain_too_few(leader: ModelFinding, name: Contestant, votes: int) -> str:
    likely = chance(leader.p_best)
    if leader.at_most_behind >= 1:
        behind = count_points(leader.at_most_behind)
        risk = f"It is {likely} likely to be the team’s best, and could trail the true best by up to {behind}."
    else:
        risk = f"It is {likely} likely to be the team’s best, but on so few votes that can change."
    return f"{name} leads after {count_votes(votes)}. {risk} Ask for more votes, on as many prompts as you can."


def _advise_several(found: TeamDecision, contestants: Mapping[str, Contestant]) -> Advice:
    size = found.recommended
    takers = found.sets[size - 1].takers
    shares = [f"{contestants[model]} for {count_people(people)}" for model, people in takers]
    # The gain of a set that is one too large says why to stop.
    larger_sets = enumerate(found.sets[1 : size + 1], 2)
    gains = [gain_in_words(models, each.gain) for models, each in larger_sets]
    return Advice(f"Get {NUMBERS[size - 1]}: {get_text_list(list(shares), 'and')}.", " ".join(gains))


def _describe_lead(found: TeamDecision, contestants: Mapping[str, Contestant]) -> str:
    leader, *others = found.models
    name = contestants[leader.model]
    likely = chance(leader.p_best)
    if leader.at_most_behind >= 1:
        behind = count_points(leader.at_most_behind)
        lead = f"{name} is {likely} likely to be the team’s best, and is unlikely to trail by more than {behind}."
    else:
        lead = f"{name} is {likely} likely to be the team’s best."
    if leader.p_best >= PROBABLY:
        return lead
    rival = max(others, key=lambda other: other.p_best)
    return f"The lead is narrow. {lead} Its nearest rival is {contestants[rival.model]}."


def _describe_second_model(found: TeamDecision) -> str:
    if len(found.sets) == 1:
        return "It comes first for everyone who has voted."
    return gain_in_words(2, found.sets[1].gain)


def gain_in_words(size: int, gain: Estimate | None) -> str:
    """What the last model of a set of this size adds. A set of one has no gain."""
    if not gain:
        return ""
    wins = round(win_rate(gain.value) - 50)
    worth = f"about {wins} more win{pluralize(wins)}" if wins > 0 else "less than one more win"
    return (
        f"A {ORDINALS[size - 1]} model gains the average person {count_points(gain.value)} "
        f"(likely {signed(gain.low)} to {signed(gain.high)}): {worth} in 100 comparisons."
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
    if 0.0001 <= amount < 0.01:
        return f"${amount:.2g}"
    if 0 < amount < 100:
        return f"${amount:,.2f}"
    return f"${amount:,.0f}"


def seconds(amount: float) -> str:
    return f"{amount:.2g} s" if amount < 10 else f"{amount:,.0f} s"
