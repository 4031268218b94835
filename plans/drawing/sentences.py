"""The plan in sentences that a manager could repeat."""

from collections import Counter
from collections.abc import Iterable, Iterator

from django.utils.text import get_text_list

from plans.drawing.certainty import Certainty, compare_with_rival
from plans.drawing.options import Option
from plans.drawing.plan import NoPlan, Plan, draw_plan
from plans.money.pricing import write_money
from plans.wording import NUMBERS, count_people
from rankings.boards import Results
from rankings.stats.verdict import count_votes
from rankings.stored import PlanAdvice
from rankings.wording import leader_in_use, still_in_use
from studies.models import Contestant

NAMED_AT_MOST = 4
HOW_SURE = {
    Certainty.CLEAR: "For {whom}, the votes clearly favour the model given.",
    Certainty.LIKELY: "For {whom}, the model given is likely the best, and more votes would make sure.",
    Certainty.CLOSE: "For {whom}, the choice is too close to call.",
    Certainty.CHEAPER: "For {whom}, the model given is cheaper than the favourite, and not clearly worse.",
    Certainty.FEWER: "For {whom}, the favourite is not far enough ahead to be worth a further model.",
    Certainty.SECOND_CHOICE: "For {whom}, another model would probably be liked better.",
}
FOLLOWS_TEAM = "For {whom}, it goes by the whole team’s votes."
WHY_NO_PLAN = {
    NoPlan.NO_VOTES: "There is no plan yet. It appears once people have compared two models that are still in use.",
    NoPlan.PENDING: "The plan is being worked out from the votes. Look again in a moment.",
    NoPlan.SPLIT: (
        "There is no plan yet, because some models have never been compared with the rest. "
        "Ask for votes between them, or retire the models that you are not considering."
    ),
    NoPlan.ALL_BAD: (
        "No model can be recommended, because every vote called both answers bad. "
        "Try other models, or check the prompts."
    ),
    NoPlan.NOBODY: "There is no plan yet, because nobody takes part in this study.",
}


def advice_in_brief(results: Results) -> PlanAdvice | None:
    """For the reports that stand beside the plan. None if there is no plan."""
    plan = draw_plan(results)
    if isinstance(plan, NoPlan):
        return None
    return PlanAdvice(write_advice(plan), [str(model.pk) for model, _ in plan.takers], plan.is_early)


def write_advice(plan: Plan) -> str:
    """It names no price, so members may read it too."""
    takers = plan.takers
    if plan.is_early:
        return f"Too few votes to decide. After {count_votes(plan.votes)}, the guess is {_list_takers(takers)}."
    if len(takers) > 1:
        return f"Get {NUMBERS[len(takers) - 1]} models: {_list_takers(takers)}."
    model, _ = takers[0]
    if model == plan.todays_model:
        return f"Stay with {model}, for everyone."
    return f"Give everyone {model}."


def write_outcome(plan: Plan, option: Option) -> str:
    """What it costs, and how it compares with today. Empty if neither is known."""
    sentences = []
    if option.cost is not None:
        sentences.append(_write_cost(plan, option.cost, option.saving))
    if option.preferred:
        wins = round(option.preferred.value)
        sentences.append(f"People would prefer it to {plan.todays_model}, today’s model, {wins} times in 100.")
    return " ".join(sentences)


def _write_cost(plan: Plan, cost: float, saving: float | None) -> str:
    amount = _money(plan, cost)
    if saving is None:
        return f"It costs {amount} a month."
    if saving > 0:
        return f"It costs {amount} a month, which is {_money(plan, saving)} less than today."
    if saving < 0:
        return f"It costs {amount} a month, which is {_money(plan, -saving)} more than today."
    return f"It costs {amount} a month, the same as today."


def write_reasons(plan: Plan) -> list[str]:
    """Why the plan is not simply the top of the team's ranking."""
    reasons = list(_reasons_of_money(plan))
    leader = leader_in_use(plan.results.team().ranking)
    on_preference = [model for model, _ in plan.takers_of(plan.choices.on_preference)]
    if not (leader or reasons) and len(on_preference) == 1:
        return list(_reasons_in_dead_heat(plan, on_preference[0]))
    if not leader or leader in on_preference or leader in dict(plan.takers):
        return reasons
    if leader in plan.left_out:  # Rankings are refreshed sooner than the analysis behind the plan.
        reasons.append(f"{leader} has just taken the lead in the team’s ranking, and the plan has yet to weigh it.")
    elif len(on_preference) > 1:
        reasons.append(f"{leader} leads the team’s ranking, which is an average, but people do better with their own.")
    else:
        reasons.append(f"{leader} leads among those who voted, but the plan counts everyone in each group.")
    return reasons


def _reasons_in_dead_heat(plan: Plan, given: Contestant) -> Iterator[str]:
    leaders = [entry.contestant for entry in still_in_use(plan.results.team().ranking)[:2]]
    if given in leaders and len(leaders) == 2:
        yield f"{leaders[0]} and {leaders[1]} are level in the team’s ranking, so either would do."


def _reasons_of_money(plan: Plan) -> Iterator[str]:
    choices = plan.choices
    budget = plan.terms.budget
    if budget is not None and not choices.fits_budget:
        yield _write_unmet_budget(plan, budget)
    elif budget is not None and not choices.recommended.is_same_as(choices.without_budget):
        yield _write_limit(plan, budget)
    elif not choices.recommended.is_same_as(choices.on_preference):
        yield _write_thrift(plan)


def _write_limit(plan: Plan, budget: float) -> str:
    """A model that has just won a round often has no price yet."""
    takers = plan.takers_of(plan.choices.without_budget)
    instead = _list_takers(takers)
    amount = _money(plan, budget)
    unpriced = [model for model, _ in takers if plan.price(model).monthly is None]
    if unpriced:
        return (
            f"The budget of {amount} rules out {list_names(unpriced)}, whose monthly cost is not known yet. "
            f"Without the budget, the advice would be {instead}."
        )
    return f"The budget of {amount} limits the choice. Without it, the advice would be {instead}."


def _write_thrift(plan: Plan) -> str:
    preferred = plan.choices.on_preference
    saving = _money(plan, preferred.cost - plan.choices.recommended.cost)
    if preferred.size == len(plan.takers) == 1:
        first, _ = plan.takers_of(preferred)[0]
        return f"{first} comes first on preference alone, but this is about as good and costs {saving} a month less."
    return f"Where a cheaper model is about as good, people get that one, which saves {saving} a month."


def _write_unmet_budget(plan: Plan, budget: float) -> str:
    if plan.choices.cheapest:
        return f"No plan with known prices fits the budget of {_money(plan, budget)}, so this is the cheapest."
    return f"The budget of {_money(plan, budget)} could not be applied, because no model has a monthly cost."


def write_certainty(plan: Plan) -> str:
    people: Counter[str] = Counter()
    has_ranked_groups = not all(group.follows_team for group in plan.groups)
    for group in plan.groups:
        comparison = compare_with_rival(plan, group)
        if not comparison:
            return "Only one model is still in use."
        is_guess = group.follows_team and has_ranked_groups
        people[FOLLOWS_TEAM if is_guess else HOW_SURE[comparison.certainty]] += group.people
    written = []
    for sentence, count in people.most_common():
        written.append(sentence.format(whom="the team" if len(people) == 1 else count_people(count)))
    return " ".join(written)


def write_gaps(plan: Plan) -> list[str]:
    """What the plan could not take into account."""
    sentences = []
    if plan.left_out:
        sentences.append(f"Left out, as not compared enough with the rest: {list_names(plan.left_out)}.")
    if plan.todays_model and plan.number(plan.todays_model) is None:
        sentences.append(f"Today’s model, {plan.todays_model}, has not been compared with the rest.")
    prices = {model: plan.price(model) for model in map(plan.model, plan.offered)}
    unpriced = [model for model, price in prices.items() if price.monthly is None and not price.lacks_volume]
    if any(price.lacks_volume for price in prices.values()):
        sentences.append("Models that are paid by the token have no cost until the monthly volume is given.")
    if unpriced and len(unpriced) < len(prices):
        sentences.append(f"The cost of {list_names(unpriced)} is unknown, and is never taken to be nothing.")
    return sentences


def list_names(things: Iterable[object]) -> str:
    names = [str(thing) for thing in things]
    if len(names) > NAMED_AT_MOST + 1:
        names = [*names[:NAMED_AT_MOST], f"{len(names) - NAMED_AT_MOST:,} others"]
    return str(get_text_list(list(names), "and"))


def _list_takers(takers: list[tuple[Contestant, int]]) -> str:
    if len(takers) == 1:
        return f"{takers[0][0]} for everyone"
    return list_names(f"{model} for {count_people(people)}" for model, people in takers)


def _money(plan: Plan, amount: float) -> str:
    return write_money(amount, plan.terms.currency)
