"""Prices and terms, as the page and the API both check and store them."""

from typing import Any

from django import forms
from django.core.exceptions import ValidationError
from django.db import transaction

from accounts import audit
from accounts.models import Person
from plans.models import Terms
from plans.money.pricing import terms_of
from studies.live.checks import MAX_PRICE
from studies.locks import share_study
from studies.models import Contestant, Study
from studies.revisions import mark_changed

MOST_MESSAGES = 1_000_000
MOST_TOKENS = 10_000_000
MOST_MONEY = 10**12
LEAST_RATE = 0.000_001
MOST_RATE = 10_000_000


class _Number(forms.NumberInput):
    def format_value(self, value: Any) -> str | None:
        """As it would be typed: 25, and not 25.0."""
        is_whole = isinstance(value, float) and value.is_integer()
        return super().format_value(int(value) if is_whole else value)


def _amount(label: str, help_text: str = "", *, most: float = MOST_MONEY) -> forms.Field:
    return forms.FloatField(
        label=label, required=False, min_value=0, max_value=most, help_text=help_text, widget=_Number
    )


def _count(label: str, help_text: str = "", *, most: int) -> forms.Field:
    return forms.IntegerField(label=label, required=False, min_value=1, max_value=most, help_text=help_text)


class TermsForm(forms.ModelForm):
    currency = forms.RegexField(
        r"^[A-Za-z]{3}$",
        strip=True,
        label="Currency of the plan",
        error_messages={"invalid": "Give the currency's three-letter code, such as EUR."},
        widget=forms.TextInput({"maxlength": 3, "class": "short"}),
    )
    rate = forms.FloatField(
        label="One US dollar in that currency",
        required=False,
        min_value=LEAST_RATE,
        max_value=MOST_RATE,
        help_text="Needed for any currency but USD. For example, 0.92.",
    )
    monthly_messages = _count(
        "Messages from each person in a month",
        "Needed for models that are paid by the token. Twenty in a working day make about 400.",
        most=MOST_MESSAGES,
    )
    input_tokens = _count("Tokens in a typical message", most=MOST_TOKENS)
    output_tokens = _count(
        "Tokens in a typical reply", "Without these two, each model's averages in this study count.", most=MOST_TOKENS
    )
    todays_cost = _amount(
        "What that costs in a month", "In the plan's currency, for everyone. Without it, the model's price counts."
    )
    budget = _amount("Monthly budget", "In the plan's currency, for everyone. The plan stays within it if it can.")

    class Meta:
        model = Terms
        fields = [
            "todays_model",
            "todays_cost",
            "budget",
            "monthly_messages",
            "input_tokens",
            "output_tokens",
            "currency",
            "rate",
        ]
        labels = {"todays_model": "The model that people use today"}

    def __init__(self, data: Any, *, study: Study) -> None:
        super().__init__(data, instance=terms_of(study))
        self.study = study
        todays_model: Any = self.fields["todays_model"]
        todays_model.queryset = study.contestants.shared()
        todays_model.empty_label = "None of these"
        if self.instance.currency == "USD":  # Or a change of currency would keep a rate of 1 unnoticed.
            self.initial["rate"] = None

    def clean_currency(self) -> str:
        return self.cleaned_data["currency"].upper()

    def clean(self) -> dict[str, Any]:
        super().clean()
        given = self.cleaned_data
        if "currency" in given and "rate" in given:
            self._check_rate(given["currency"], given["rate"])
        if self.errors.keys().isdisjoint({"input_tokens", "output_tokens"}):
            _require_both(self, "input_tokens", "output_tokens", "Give both numbers of tokens, or neither.")
        return given

    def _check_rate(self, currency: str, rate: float | None) -> None:
        if currency != "USD" and rate is None:
            self.add_error("rate", f"Say what one US dollar is in {currency}.")
        elif currency == "USD" and rate not in (None, 1):
            self.add_error(
                "rate", "The plan is in US dollars, so it takes no rate. Empty this, or change the currency."
            )
        elif currency == "USD":
            self.cleaned_data["rate"] = 1.0

    @transaction.atomic
    def store(self, *, by: Person) -> None:
        if not self.changed_data:
            return
        share_study(self.study.pk)
        values = {name: self.cleaned_data[name] for name in self.fields}
        Terms.objects.update_or_create(study=self.study, defaults=values)
        audit.record("plan terms changed", by=by, detail=self.study.slug)
        if "todays_model" in self.changed_data:  # The stored tastes may lack it, if it is retired.
            mark_changed(self.study.pk)


class PricesForm(forms.ModelForm):
    """One model's."""

    seat_price = _amount("A seat for a month", most=MAX_PRICE)
    input_price = _amount("A million tokens in", most=MAX_PRICE)
    output_price = _amount("A million tokens out", most=MAX_PRICE)

    class Meta:
        model = Contestant
        fields = ["seat_price", "input_price", "output_price"]

    def clean(self) -> dict[str, Any]:
        super().clean()
        if not self.errors:
            _require_both(self, "input_price", "output_price", "Give both token prices, or neither. A price may be 0.")
        return self.cleaned_data

    @transaction.atomic
    def store(self, *, by: Person) -> None:
        if not self.changed_data:
            return
        model = self.instance
        share_study(model.study_id)
        mark_changed(model.study_id)  # First, for the reason in studies.contestants.save_as.
        if model.input_price is None:
            model.cached_input_price = None  # It means nothing alone, and this form does not show it.
        model.save(update_fields=[*self.fields, "cached_input_price"])
        audit.record("prices changed", by=by, detail=f"{model} in {model.study.slug}")


def change_some(form: TermsForm | PricesForm, changes: dict[str, Any], *, by: Person) -> None:
    """For the API: `form` is unbound, and what `changes` leaves out stays as it is."""
    form.data = dict(form.initial) | changes
    form.is_bound = True
    if not form.is_valid():
        raise ValidationError([f"{name}: {errors[0]}" for name, errors in form.errors.items()])
    form.store(by=by)


def _require_both(form: forms.ModelForm, one: str, other: str, message: str) -> None:
    missing = [name for name in (one, other) if form.cleaned_data[name] is None]
    if len(missing) == 1:
        form.add_error(missing[0], message)
