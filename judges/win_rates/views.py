"""The page of win rates."""

from collections.abc import Mapping
from typing import Any
from urllib.parse import urlencode

from django.core.exceptions import ValidationError
from django.http import HttpResponse
from django.shortcuts import render

from accounts.access import Request
from accounts.models import Person
from judges.trust.views import Trust
from judges.verdicts import judges_of
from judges.win_rates.asking import Question, ask
from judges.win_rates.counting import JUDGES, PEOPLE, Row, judged_dimensions
from rankings.boards import Results
from rankings.stats.win_rates import Ties
from studies.access import get_study_results
from studies.models import Contestant, Study

TIES = {Ties.HALF: "Count as half a win", Ties.NO_WIN: "Count as no win", Ties.DROPPED: "Are left out"}
ONE_JUDGE = "judge:"  # Begins a value of `by` that names a judge, so that one menu offers every source.
MODELS_IN_DETAIL = 30


def win_rates(request: Request, slug: str) -> HttpResponse:
    study = get_study_results(request.user, slug)
    models = list(study.contestants.shared())
    context: dict[str, Any] = {"study": study}
    if len(models) < 2:
        return render(request, "judges/win_rates/page.html", context)
    try:
        question = question_from(study, request.GET, request.user)
    except ValidationError as error:
        question, context["problem"] = question_from(study, {}, request.user), error.message
    judges, rows = question.judges, question.rates.rows(question.judges, question.dimension)
    by = PEOPLE if judges is None else JUDGES if len(judges) > 1 else ONE_JUDGE + judges[0].name
    met = [row for row in rows if row.result.total]
    asked = {"baseline": question.rates.baseline.name, "by": by, "dimension": question.dimension}
    context |= {
        "question": question,
        "by": by,
        "query": urlencode(asked | {"ties": question.rates.ties}),
        "models": models,
        "judges": list(judges_of(study)),
        "dimensions": judged_dimensions(study),
        "tie_rules": TIES,
        "rows": met,
        "doubtful": _doubtful(study, met),
        "unmet": [row.model for row in rows if not row.result.total],
        "details": _details(question, met[:MODELS_IN_DETAIL]),
    }
    return render(request, "judges/win_rates/page.html", context)


def question_from(study: Study, query: Mapping[str, Any], reader: Person) -> Question:
    by, ties = query.get("by", ""), query.get("ties", "")
    return ask(
        study,
        query.get("baseline", ""),
        by=by if by in (PEOPLE, JUDGES) else "",
        judge=by.removeprefix(ONE_JUDGE) if by.startswith(ONE_JUDGE) else "",
        dimension="" if by == PEOPLE else query.get("dimension", ""),
        ties=Ties(ties) if ties in list(Ties) else Ties.HALF,
        reader=reader,
    )


def _doubtful(study: Study, rows: list[Row]) -> list[Trust]:
    """The judges behind these rows whose trust pages carry a warning."""
    results, judges = Results(study), dict.fromkeys(judge for row in rows for judge in row.judges)
    return [trust for judge in judges if (trust := Trust(results, judge)).is_flagged]


def _details(question: Question, rows: list[Row]) -> list[tuple[Contestant, list[tuple[str, Row]]]]:
    """For each model, the figure from each source and dimension. Empty if the main table says it all."""
    rates, judges, found = question.rates, list(judges_of(question.rates.study)), []
    for model in (row.model for row in rows):
        parts = [("People", rates.row(model, None))]
        for judge in judges:
            dimensions = rates.dimensions(model, judge)
            parts += [(judge.name, rates.row(model, [judge], name)) for name in dimensions]
            if len((together := rates.row(model, [judge])).dimensions) > 1:
                parts.append((judge.name, together))
        if len((average := rates.row(model, judges)).judges) > 1:
            parts.append(("Average of the judges", average))
        found.append((model, [(source, row) for source, row in parts if row.result.total]))
    return found if any(len(parts) > 1 for _, parts in found) else []
