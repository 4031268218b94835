"""What has been imported into a study, and taking it back."""

from django.contrib import messages
from django.core.exceptions import ValidationError
from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from accounts.access import Request
from exchange.importing.storing.bundles import counted
from exchange.importing.storing.undoing import obstacle, undo_import
from studies.access import get_study_to_manage


def imports(request: Request, slug: str) -> HttpResponse:
    study = get_study_to_manage(request.user, slug)
    batches = study.batches.select_related("created_by")
    page = Paginator(batches, 10).get_page(request.GET.get("page"))
    rows = [(batch, counted(batch.added), obstacle(batch)) for batch in page]
    return render(request, "exchange/importing/imports.html", {"study": study, "page": page, "rows": rows})


@require_POST
def undo(request: Request, slug: str, import_id: int) -> HttpResponse:
    batch = get_object_or_404(get_study_to_manage(request.user, slug).batches, pk=import_id)
    try:
        undo_import(batch, by=request.user)
    except ValidationError as error:
        messages.error(request, error.message)
    else:
        messages.success(request, f"Removed {counted(batch.added)}.")
    return redirect("imports", slug)
