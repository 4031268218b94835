"""What the decision shows. Nothing here knows of requests, so a frozen or downloaded report can use it too."""

from dataclasses import dataclass

from plans.decision.obstacles import Obstacle, find_obstacle
from plans.decision.options import Option, SetOption, list_options, list_sets
from plans.decision.tradeoffs import MEASURES, Tradeoff, tradeoff
from plans.decision.wording import Advice, advise_as_planned
from plans.parts import DECISION, Given, Loss
from plans.wording import count_people
from rankings.boards import Results
from rankings.stats.figures import Outcome
from rankings.stats.scale import wins_in_100
from rankings.stored import PlanAdvice
from studies.models import Contestant
from voting.visibility import Viewer, natural_order

MARGINS = (10, 25, 50, 100)
DEFAULT_MARGIN = 50
FIRST_ROWS = 10  # Of a table; the rest are folded away.
MOST_NAMES = 500
FEW_VOTES_EACH = 10


@dataclass(frozen=True)
class GivenModel:
    contestant: Contestant | None  # None if it has been deleted.
    chance: float


@dataclass(frozen=True)
class PersonRow:
    name: str
    given: list[GivenModel]  # From each set of more than one model.
    loss: Loss | None  # If they clearly lose with the model that everyone gets.
    better: Contestant | None

    @property
    def points_lost(self) -> int:
        return self.loss.value if self.loss else 0


@dataclass(frozen=True)
class DecisionReport:
    """For plans/decision/body.html."""

    has_choices: bool
    advice: Advice
    outcome: Outcome
    votes: int
    voters: str
    has_few_votes_each: bool
    left_out: list[Contestant]
    sets: list[SetOption]  # Empty if no model can be recommended, and then nobody is listed either.
    people: list[PersonRow]
    unnamed_people: int
    everyone: Option  # The X in "if everyone gets X".
    losers: list[PersonRow]
    options: list[Option]
    margin: int  # How many points behind the best is still good enough.
    tradeoffs: list[Tradeoff]  # Empty if no model can be called good enough.
    margins: tuple[int, ...] = MARGINS

    @property
    def unnamed_losers(self) -> int:
        return max(self.everyone.losers - len(self.losers), 0)

    @property
    def first_options(self) -> list[Option]:
        return self.options[:FIRST_ROWS]

    @property
    def other_options(self) -> list[Option]:
        return self.options[FIRST_ROWS:]

    @property
    def margin_wins(self) -> int:
        return round(wins_in_100(self.margin))

    @property
    def knows_costs(self) -> bool:
        return any(each.rows for each in self.tradeoffs)

    @property
    def knows_both_bad(self) -> bool:
        return any(option.both_bad.value for option in self.options)

    @property
    def knows_failures(self) -> bool:
        return any(option.failures for option in self.options)


def decision_report(
    results: Results,
    viewer: Viewer,
    *,
    plan: PlanAdvice | None,
    margin: int = DEFAULT_MARGIN,
    model: int | None = None,
    is_page: bool = False,
) -> DecisionReport | None:
    """None until two models in use can be compared. `model` is the X in "if everyone gets X", by default the best.

    The advice is the plan's. Only a record from before there were plans gives its own.
    The page offers choices, and calls its reader "You". A record or a file can do neither, and lists everyone.
    """
    found = results.team_part(DECISION)
    if not found or would_show_one_colleague(viewer):
        return None
    contestants = results.contestants
    compared = {each.model for each in found.models}
    in_play = {key for key, each in contestants.items() if not each.retired_at}
    # A model that was retired a moment ago must not be recommended while the analysis catches up.
    if compared - in_play:
        return None
    options = list_options(found, contestants)
    everyone = next((option for option in options if option.contestant.pk == model), options[0])
    team = results.team()
    obstacle = find_obstacle(found, team)
    people = [] if obstacle else _list_people(results, viewer, len(found.sets), everyone.model, reader_first=is_page)
    measures = () if obstacle in (Obstacle.SPLIT, Obstacle.ALL_BAD) else MEASURES
    losers = [person for person in people if person.loss]
    losers.sort(key=lambda person: -person.points_lost)
    if is_page:
        people = people[:MOST_NAMES]
        losers = losers[:MOST_NAMES]
    return DecisionReport(
        has_choices=is_page,
        advice=advise_as_planned(found, team, plan),
        outcome=found.outcome,
        votes=found.votes,
        voters=count_people(found.people),
        has_few_votes_each=found.median_votes < FEW_VOTES_EACH,
        left_out=[each for key, each in contestants.items() if key not in compared],
        sets=[] if obstacle else list_sets(found, contestants, plan),
        people=people,
        unnamed_people=found.people - len(people),
        everyone=everyone,
        losers=losers,
        options=options,
        margin=margin,
        tradeoffs=[tradeoff(options, measure, margin) for measure in measures],
    )


def would_show_one_colleague(viewer: Viewer) -> bool:
    """If all but one voter have opted in, the counts less the people listed are that one's result."""
    return viewer.withholds_reports and viewer.is_team_one_colleague


def _list_people(
    results: Results, viewer: Viewer, sets: int, everyone_gets: str, *, reader_first: bool
) -> list[PersonRow]:
    """Those whom the reader may see, by name."""
    own = viewer.own.pk if reader_first and viewer.own else None
    found = results.people_part(DECISION, viewer.readable)
    counted = found.keys() - results.excluded.keys()
    people = []
    for pk in sorted(counted, key=lambda pk: (pk != own, natural_order(viewer.name(pk)), pk)):
        name = "You" if pk == own else viewer.name(pk)
        from_larger_sets = _fit_to_sets(found[pk].given, sets)[1:]
        given = [GivenModel(results.contestants.get(each.model), each.chance) for each in from_larger_sets]
        loss = found[pk].losses.get(everyone_gets)
        better = results.contestants.get(loss.better) if loss else None
        people.append(PersonRow(name, given, loss, better))
    return people


def _fit_to_sets(given: list[Given], sets: int) -> list[Given]:
    """A person's part is written just before the team's, so it may be from a later run, with more sets or fewer."""
    missing = sets - len(given)
    return given[:sets] + [given[-1]] * missing
