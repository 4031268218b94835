"""What the decision shows. Nothing here knows of requests, so a frozen or downloaded report can use it too."""

from plans.decision.charts import Axis, ends
from plans.decision.tradeoffs import MEASURES, tradeoff
from plans.decision.wording import NUMBERS, advise, count_people, gain_in_words, win_rate
from rankings.boards import Context, Json, Results
from voting.visibility import Viewer, natural_order

MARGINS = (10, 25, 50, 100)
DEFAULT_MARGIN = 50
FIRST_ROWS = 10  # Of a table; the rest are folded away.
MOST_NAMES = 500
FEW_VOTES_EACH = 10


def decision_report(
    results: Results, viewer: Viewer, *, margin: int = DEFAULT_MARGIN, model: int | None = None, is_page: bool = False
) -> Context | None:
    """None until two models in use can be compared. `model` is the X in "if everyone gets X", by default the best.

    The page offers choices, and calls its reader "You". A record or a file can do neither, and lists everyone.
    """
    found = results.team_part("decision")
    compared = {each["model"] for each in found["models"]} if found else set()
    in_play = {key for key, each in results.contestants.items() if not each.retired_at}
    # A model that was retired a moment ago must not be recommended while the analysis catches up.
    if not compared or compared - in_play:
        return None
    options = _options(found, results)
    sets = [_set(size, found, results) for size in range(1, len(found["sets"]) + 1)]
    everyone = next((option for option in options if option["contestant"].pk == model), options[0])
    people = _people(results, viewer, len(sets), everyone["model"], reader_first=is_page)
    losers = sorted((person for person in people if person["loss"]), key=lambda person: -person["loss"]["value"])
    if is_page:
        people, losers = people[:MOST_NAMES], losers[:MOST_NAMES]
    return {
        "has_choices": is_page,
        "advice": advise(found, options, sets),
        "outcome": found["outcome"],
        "votes": found["votes"],
        "voters": count_people(found["people"]),
        "has_few_votes_each": found["median_votes"] < FEW_VOTES_EACH,
        "left_out": [each for key, each in results.contestants.items() if key not in compared],
        "sets": sets,
        "people": people,
        "unnamed_people": found["people"] - len(people),
        "everyone": everyone,
        "losers": losers,
        "unnamed_losers": max(everyone["losers"] - len(losers), 0),
        "options": options,
        "first_options": options[:FIRST_ROWS],
        "other_options": options[FIRST_ROWS:],
        "margin": margin,
        "margin_wins": round(win_rate(margin)),
        "margins": MARGINS,
        "tradeoffs": [tradeoff(options, measure, margin) for measure in MEASURES],
        "knows_costs": any(option[measure] for option in options for measure in MEASURES),
        "knows_both_bad": any(option["both_bad"]["value"] for option in options),
        "knows_failures": any(option["failures"] for option in options),
    }


def _options(found: Json, results: Results) -> list[Json]:
    axis = Axis.around([0, *ends([each["loss"] for each in found["models"]])])
    return [
        each
        | {
            "contestant": results.contestants[each["model"]],
            "place": place,
            "loss_span": axis.span(each["loss"]),
            "no_loss": axis.place(0),
        }
        for place, each in enumerate(found["models"], 1)
    ]


def _set(size: int, found: Json, results: Results) -> Json:
    stored, takers, start = found["sets"][size - 1], [], 0.0
    for model, people in stored["takers"]:
        width = 100 * people / found["people"]
        takers.append({"contestant": results.contestants[model], "people": people, "start": start, "width": width})
        start += width
    return stored | {
        "name": NUMBERS[size - 1],
        "takers": takers,
        "words": gain_in_words(size, stored["gain"]) if stored["gain"] else "",
        "is_recommended": size == found["recommended"] and found["outcome"] != "too_few_votes",
    }


def _people(results: Results, viewer: Viewer, sets: int, everyone_gets: str, *, reader_first: bool) -> list[Json]:
    """Those whom the reader may see. Profiles are written just before the team's part, so some may be ahead of it."""
    own = viewer.own.pk if reader_first and viewer.own else None
    parts = results.people_part("decision", viewer.readable)
    voter_ids = parts.keys() - results.excluded.keys()
    known, people = results.contestants, []
    for pk in sorted(voter_ids, key=lambda pk: (pk != own, natural_order(viewer.name(pk)), pk)):
        given = [{"contestant": known.get(model), "chance": chance} for model, chance in parts[pk]["given"]]
        better, *points = parts[pk]["losses"].get(everyone_gets, [None])
        people.append(
            {
                "name": "You" if pk == own else viewer.name(pk),
                "given": (given + given[-1:] * 2)[1:sets],
                "better": known.get(better),
                "loss": dict(zip(("value", "low", "high"), points, strict=False)),
            }
        )
    return people
