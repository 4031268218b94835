"""The decision in sentences."""

from collections.abc import Mapping
from dataclasses import dataclass

from django.template.defaultfilters import pluralize
from django.utils.text import get_text_list

from plans.decision.obstacles import Obstacle, find_obstacle
from plans.parts import ModelFinding, TeamDecision
from plans.wording import NUMBERS, count_people
from rankings.boards import Board, Entry
from rankings.stats.figures import Estimate
from rankings.stats.scale import wins_in_100
from rankings.stats.verdict import PROBABLY, chance, count_votes
from rankings.stored import PlanAdvice
from rankings.wording import still_in_use
from studies.models import Contestant

ORDINALS = ("first", "second", "third")
MOSTLY_BAD = 50  # In percent of a model's votes.
TOO_FEW_VOTES = "Too few votes to decide."
DEPARTS = (
    "That is the plan’s advice, which covers everyone by their group, makes only clear exceptions, and weighs prices. "
    "The figures below give each voter their own first choice, so they can point to other models."
)
ASK_FOR_VOTES = "Ask for more votes, on as many prompts as you can."


@dataclass(frozen=True)
class Advice:
    headline: str
    reason: str


def advise_as_planned(found: TeamDecision, team: Board, plan: PlanAdvice | None) -> Advice:
    """These figures explain the plan where they lead to the same models."""
    own = advise(found, team)
    if not plan:
        return own
    has_same_models = found.sets[found.recommended - 1].models == set(plan.models)
    return Advice(plan.sentence, own.reason if has_same_models else DEPARTS)


def advise(found: TeamDecision, team: Board) -> Advice:
    contestants = team.contestants
    in_use = still_in_use(team.ranking)
    obstacle = find_obstacle(found, team)
    if obstacle is Obstacle.SPLIT:
        return Advice("No best model can be named.", _explain_split(in_use))
    if obstacle is Obstacle.ALL_BAD:
        reason = "Every vote on these models called both answers bad. Try other models, or check the prompts."
        return Advice("No model can be recommended.", reason)
    if obstacle is Obstacle.LEVEL:
        return _advise_on_dead_heat(found, in_use)
    if found.outcome == "several":
        return _advise_several(found, contestants)
    name = contestants[found.models[0].model]
    lead = _describe_lead(found.models[0], name, has_retired=len(in_use) < len(team.ranking))
    if found.outcome == "too_few_votes":
        reason = f"{lead} After only {count_votes(found.votes)}, that can change. {ASK_FOR_VOTES}"
        return Advice(TOO_FEW_VOTES, reason)
    sentences = [lead, _describe_rival(found, contestants), _describe_second_model(found), _warn_of_bad_answers(found)]
    reason = " ".join(filter(None, sentences))
    if found.outcome == "maybe_several":
        return Advice(f"Start with {name}. More votes will show whether a second model pays.", reason)
    return Advice(f"One model is enough: give everyone {name}.", reason)


def _explain_split(in_use: list[Entry]) -> str:
    first = in_use[0]
    stranger = next(entry for entry in in_use if entry.group != first.group)
    return (
        f"Some models have never been compared with the rest, such as {stranger.contestant} with {first.contestant}. "
        "Ask for votes between them, or retire the models that you are not considering."
    )


def _advise_on_dead_heat(found: TeamDecision, in_use: list[Entry]) -> Advice:
    first, second = (entry.contestant for entry in in_use[:2])
    level = f"{first} and {second} are level after {count_votes(found.votes)}."
    if found.outcome == "too_few_votes":
        return Advice(TOO_FEW_VOTES, f"{level} {ASK_FOR_VOTES}")
    sentences = [level]
    if found.outcome == "maybe_several":
        sentences.append("More votes will show whether a second model pays.")
    sentences.append(_warn_of_bad_answers(found))
    return Advice(f"Choose {first} or {second}, by cost or speed.", " ".join(filter(None, sentences)))


def _advise_several(found: TeamDecision, contestants: Mapping[str, Contestant]) -> Advice:
    size = found.recommended
    takers = found.sets[size - 1].takers
    shares = [f"{contestants[model]} for {count_people(people)}" for model, people in takers]
    # The gain of a set that is one too large says why to stop.
    larger_sets = enumerate(found.sets[1 : size + 1], 2)
    gains = [gain_in_words(models, each.gain) for models, each in larger_sets]
    return Advice(f"Get {NUMBERS[size - 1]}: {get_text_list(list(shares), 'and')}.", " ".join(gains))


def _describe_lead(leader: ModelFinding, name: Contestant, *, has_retired: bool) -> str:
    likely = chance(leader.p_best)
    if has_retired:
        lead = f"{name} is {likely} likely to be the best of the models still in use."
    else:
        lead = f"{name} is {likely} likely to be the team’s best."
    if leader.at_most_behind < 1:
        return lead
    return f"{lead} It is unlikely to trail by more than {count_points(leader.at_most_behind)}."


def _describe_rival(found: TeamDecision, contestants: Mapping[str, Contestant]) -> str:
    """Why the plan names a model where the ranking does not."""
    leader, *others = found.models
    if leader.p_best >= PROBABLY:
        return ""
    rival = contestants[max(others, key=lambda other: other.p_best).model]
    return f"Its lead over {rival} is too close to call, but little is lost by choosing it."


def _warn_of_bad_answers(found: TeamDecision) -> str:
    if found.models[0].both_bad.value <= MOSTLY_BAD:
        return ""
    return "Most of the votes at the top called both answers bad, so consider other models too."


def _describe_second_model(found: TeamDecision) -> str:
    if len(found.sets) == 1:
        return "It comes first for everyone who has voted."
    return gain_in_words(2, found.sets[1].gain)


def gain_in_words(size: int, gain: Estimate | None) -> str:
    """What the last model of a set of this size adds. A set of one has no gain."""
    if not gain:
        return ""
    wins = round(wins_in_100(gain.value) - 50)
    worth = f"about {wins} more win{pluralize(wins)}" if wins > 0 else "less than one more win"
    return (
        f"A {ORDINALS[size - 1]} model gains the average person {count_points(gain.value)} "
        f"(likely {signed(gain.low)} to {signed(gain.high)}): {worth} in 100 comparisons."
    )


def signed(points: float) -> str:
    return f"{round(points)}".replace("-", "\N{MINUS SIGN}")


def count_points(points: float) -> str:
    return f"{signed(points)} point{pluralize(abs(round(points)))}"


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
