"""Setting limits, as the pages and the API both check and store them."""

from dataclasses import asdict, fields
from typing import Any

from django import forms
from django.db import transaction
from django.db.models import QuerySet

from accounts import audit
from accounts.models import Person
from gateway.allowances import Allowance
from gateway.models import Limits

MOST_DOLLARS = 1_000_000
MOST_TOKENS = 10**12
MOST_REQUESTS = 100_000
NAMES = [field.name for field in fields(Allowance)]


def everyones_allowance() -> Allowance:
    return Allowance().under(Limits.objects.filter(person=None).first())


def own_limits() -> QuerySet[Limits]:
    """Of single people."""
    return Limits.objects.exclude(person=None).select_related("person").order_by("person__email")


def limits_set_for(person: Person | None) -> dict[str, Any]:
    """None where the usual limit holds. With no person, everyone's."""
    limits = Limits.objects.filter(person=person).first()
    return {name: getattr(limits, name, None) for name in NAMES}


def find_person(email: str) -> Person | None:
    if "\0" in email:
        return None
    return Person.objects.filter(email=email.strip().lower(), anonymised_at=None).first()


@transaction.atomic
def set_limits(person: Person | None, values: dict[str, Any], *, by: Person) -> None:
    """`values` has each of NAMES."""
    if values == limits_set_for(person):
        return
    given = [f"{name} {value}" for name, value in values.items() if value is not None]
    if given:
        Limits.objects.update_or_create(person=person, defaults=values)
    else:
        Limits.objects.filter(person=person).delete()
    audit.record("gateway limits changed", by=by, person=person, detail=", ".join(given) or "back to the usual limits")


class LimitsForm(forms.Form):
    monthly_dollars = forms.FloatField(
        label="US dollars in a month", required=False, min_value=0, max_value=MOST_DOLLARS
    )
    monthly_tokens = forms.IntegerField(
        label="Tokens in a month",
        required=False,
        min_value=0,
        max_value=MOST_TOKENS,
        help_text="In and out together. This also bounds models that have no price.",
    )
    requests_a_minute = forms.IntegerField(
        label="Requests in a minute", required=False, min_value=0, max_value=MOST_REQUESTS
    )

    def show_usual(self, usual: Allowance) -> None:
        """In each empty box, the limit that then holds."""
        for name, value in asdict(usual).items():
            self.fields[name].widget.attrs["placeholder"] = f"{value:,.15g}"

    @property
    def values(self) -> dict[str, Any]:
        return {name: self.cleaned_data[name] for name in NAMES}


class PersonLimitsForm(LimitsForm):
    email = forms.CharField(label="Their email address", max_length=254, widget=forms.EmailInput)

    field_order = ["email"]

    def clean_email(self) -> str:
        person = find_person(self.cleaned_data["email"])
        if not person:
            raise forms.ValidationError("Nobody here has this address. Correct it, or invite them under People.")
        self.person = person
        return person.email
