"""The page on which an admin gives prices, the volume and the budget."""

from django.contrib import messages
from django.db import transaction
from django.db.models import Q
from django.http import HttpResponse
from django.shortcuts import redirect, render

from accounts.access import Request
from plans.money.forms import PricesForm, TermsForm
from plans.money.volume import measure_volume
from studies.access import get_study_to_manage

MOST_ROWS = 250  # A form holds 1,000 fields. The API prices any model.


def edit_terms(request: Request, slug: str) -> HttpResponse:
    study = get_study_to_manage(request.user, slug)
    data = request.POST if request.method == "POST" else None
    terms = TermsForm(data, study=study)
    models = study.contestants.shared().filter(Q(retired_at=None) | Q(pk=terms.instance.todays_model_id))
    prices = []
    for model in models[:MOST_ROWS]:
        prefix = f"model-{model.pk}"
        is_sent = (
            f"{prefix}-seat_price" in request.POST
        )  # One that was added since the form was drawn keeps its prices.
        prices.append(PricesForm(data if is_sent else None, instance=model, prefix=prefix))
    every_form: list[TermsForm | PricesForm] = [terms, *prices]
    sent = [form for form in every_form if form.is_bound]
    has_errors = any(form.errors for form in sent)
    if sent and not has_errors:
        with transaction.atomic():
            for form in sent:
                form.store(by=request.user)
        messages.success(request, "Saved.")
        return redirect("plan" if study.votes.exists() else "setup", slug)
    context = {
        "study": study,
        "terms": terms,
        "prices": prices,
        "has_errors": has_errors,
        "volume": measure_volume(study),
    }
    return render(request, "plans/money/terms.html", context)
