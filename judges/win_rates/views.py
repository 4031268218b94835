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
from judges.win_rates.counting import JUDGES, PEOPLE, Row, WinRates, judged_dimensions
from rankings.boards import Results
from rankings.stats.win_rates import Ties
from studies.access import get_study_results
from studies.models import Contestant, Study
from voting.models import Voter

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
        context["problem"] = error.message
        question = question_from(study, {}, request.user)
    rows = question.rates.rows(question.judges, question.dimension)
    by = _chosen_source(question)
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
    by = query.get("by", "")
    ties = query.get("ties", "")
    return ask(
        study,
        query.get("baseline", ""),
        by=by if by in (PEOPLE, JUDGES) else "",
        judge=by.removeprefix(ONE_JUDGE) if by.startswith(ONE_JUDGE) else "",
        dimension="" if by == PEOPLE else query.get("dimension", ""),
        ties=Ties(ties) if ties in list(Ties) else Ties.HALF,
        reader=reader,
    )


def _chosen_source(question: Question) -> str:
    if question.judges is None:
        return PEOPLE
    if len(question.judges) == 1:
        return ONE_JUDGE + question.judges[0].name
    return JUDGES


def _doubtful(study: Study, rows: list[Row]) -> list[Trust]:
    """The judges behind these rows whose trust pages carry a warning."""
    judges = []
    for row in rows:
        judges += row.judges
    results = Results(study)
    trusts = [Trust(results, judge) for judge in dict.fromkeys(judges)]
    return [trust for trust in trusts if trust.is_flagged]


def _details(question: Question, rows: list[Row]) -> list[tuple[Contestant, list[tuple[str, Row]]]]:
    """For each model, the figure from each source and dimension. Empty if the main table says it all."""
    judges = list(judges_of(question.rates.study))
    found = [(row.model, _by_source(question.rates, row.model, judges)) for row in rows]
    says_more = any(len(sources) > 1 for _, sources in found)
    return found if says_more else []


def _by_source(rates: WinRates, model: Contestant, judges: list[Voter]) -> list[tuple[str, Row]]:
    sources = [("People", rates.row(model, None))]
    for judge in judges:
        for dimension in rates.dimensions(model, judge):
            sources.append((judge.name, rates.row(model, [judge], dimension)))
        together = rates.row(model, [judge])
        if len(together.dimensions) > 1:
            sources.append((judge.name, together))
    average = rates.row(model, judges)
    if len(average.judges) > 1:
        sources.append(("Average of the judges", average))
    return [(source, row) for source, row in sources if row.result.total]
