"""Downloading the win rates that a page shows."""

from django.core.exceptions import ValidationError
from django.http import Http404, HttpResponseBase

from accounts.access import Request
from exchange.exports.catalogue import export_table
from exchange.exports.formats import Format
from exchange.exports.responses import browser_attachment
from exchange.exports.tables import Table
from judges.win_rates.counting import COLUMNS
from judges.win_rates.views import question_from
from studies.access import get_study_results


def download(request: Request, slug: str, format: str) -> HttpResponseBase:
    study = get_study_results(request.user, slug)
    if format not in list(Format):
        raise Http404("There is no such export.")
    try:
        records = question_from(study, request.GET, request.user).records()
    except ValidationError as error:
        raise Http404(error.message) from error
    table = Table("win rates", COLUMNS, records)
    pieces = export_table(study, table, Format(format), reader=request.user)
    return browser_attachment(pieces, f"{slug}-win-rates", Format(format))
