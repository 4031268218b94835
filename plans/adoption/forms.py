"""Adopting a plan with changes."""

from typing import Any

from django import forms
from django.core.exceptions import ValidationError

from plans.adoption.adopting import MOST_OVERRIDES, Overrides
from plans.adoption.in_force import PlanInForce, SeatReason
from plans.drawing.plan import Plan, SeatBasis
from plans.drawing.roster import Colleague
from studies.models import Contestant

BLANK_ROWS = 3


def find_colleague(plan: Plan, typed: str) -> Colleague:
    """By address, or else by name."""
    wanted = typed.strip().casefold()
    by_address = [each for each in plan.colleagues if each.email and each.email.casefold() == wanted]
    found = by_address or [each for each in plan.colleagues if each.name.casefold() == wanted]
    if not found:
        raise ValidationError(f"Nobody in this study has the address or name “{typed[:100]}”.")
    if len(found) > 1:
        raise ValidationError(f"Several people are called “{typed[:100]}”. Give the address.")
    return found[0]


def _model_field(plan: Plan, *, blank: str, **options: Any) -> forms.Field:
    in_play = {key: model for key, model in plan.contestants.items() if not model.retired_at}
    choices = [("", blank), *((key, model.name) for key, model in in_play.items())]
    return forms.TypedChoiceField(choices=choices, coerce=in_play.get, empty_value=None, required=False, **options)


class GroupsForm(forms.Form):
    """Every field may be left out, and then the plan's advice stands."""

    drops_exceptions = forms.BooleanField(label="Make no exceptions from people's own votes", required=False)

    def __init__(self, data: Any, *, plan: Plan, in_force: PlanInForce | None) -> None:
        super().__init__(data)
        self.group_ids = {f"group-{group.id or 'none'}": group.id for group in plan.groups}
        for name, group in zip(self.group_ids, plan.groups, strict=True):
            label = group.name or ("Everyone" if len(plan.groups) == 1 else "People in no group")
            self.fields[name] = _model_field(plan, blank=f"{group.model} (advised)", label=label)
            seating = in_force.for_group(group.id) if in_force else None
            if seating and seating.is_override:
                self.initial[name] = seating.model_id
        self.initial["drops_exceptions"] = bool(in_force and in_force.drops_exceptions)
        if not any(seat.basis is SeatBasis.EXCEPTION for seat in plan.seats):
            del self.fields["drops_exceptions"]

    def group_fields(self) -> list[forms.BoundField]:
        return [self[name] for name in self.group_ids]


class PersonForm(forms.Form):
    who = forms.CharField(
        label="Address or name",
        max_length=254,
        required=False,
        widget=forms.TextInput({"list": "colleagues", "autocomplete": "off"}),
    )

    def __init__(self, *args: Any, plan: Plan, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.plan = plan
        self.fields["model"] = _model_field(plan, blank="As planned", label="Model")

    def clean_who(self) -> Colleague | None:
        typed = self.cleaned_data["who"]
        return find_colleague(self.plan, typed) if typed else None

    def clean(self) -> dict[str, Any]:
        if not self.errors and self.cleaned_data["model"] and not self.cleaned_data["who"]:
            self.add_error("who", "Say who is to get this model.")
        return self.cleaned_data


class _People(forms.BaseFormSet):
    def clean(self) -> None:
        if any(self.errors):
            return
        named = [row["who"] for row in self.cleaned_data if row.get("model")]
        for colleague in named:
            if named.count(colleague) > 1:
                raise ValidationError(f"{colleague.name} is listed twice.")


PeopleFormSet = forms.formset_factory(
    PersonForm, _People, extra=BLANK_ROWS, max_num=MOST_OVERRIDES, absolute_max=MOST_OVERRIDES + 1, validate_max=True
)


def people_formset(data: Any, *, plan: Plan, in_force: PlanInForce | None) -> forms.BaseFormSet:
    """Earlier overrides are offered again. A request without the list changes nobody."""
    options: dict[str, Any] = {"prefix": "people", "form_kwargs": {"plan": plan}}
    if data is not None:
        no_rows = {"people-TOTAL_FORMS": 0, "people-INITIAL_FORMS": 0}
        return PeopleFormSet(data if "people-TOTAL_FORMS" in data else no_rows, **options)
    overridden = [seat for seat in in_force.seats if seat.reason is SeatReason.OVERRIDE] if in_force else []
    rows = [
        {"who": seat.colleague.email or seat.colleague.name, "model": seat.model.pk}
        for seat in overridden
        if seat.model
    ]
    return PeopleFormSet(initial=rows, **options)


def read_overrides(groups: GroupsForm, people: forms.BaseFormSet) -> Overrides:
    """From valid forms."""
    given = groups.cleaned_data
    for_people: dict[Colleague, Contestant] = {
        row["who"]: row["model"] for row in people.cleaned_data if row.get("model")
    }
    for_groups = {group_id: given[name] for name, group_id in groups.group_ids.items() if given[name]}
    return Overrides(for_groups, for_people, keeps_exceptions=not given.get("drops_exceptions"))
