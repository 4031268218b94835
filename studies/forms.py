from copy import copy
from typing import Any

from django import forms
from django.db import transaction

from accounts import audit
from accounts.finding import PeopleByAddressField, chooses_by_address
from accounts.models import Group, Person
from studies import personal_reports
from studies.deadlines import DeadlineField
from studies.lifecycle import add_study, set_deadline
from studies.models import Study
from studies.reasons import MAX_CHARACTERS, MOST_REASONS, clean_list, labels_in


class ReasonsField(forms.Field):
    """One on each line of a page, or a list from the API."""

    widget = forms.Textarea({"rows": 7, "dir": "auto"})

    def prepare_value(self, value: str | list[str] | None) -> str | None:
        return "\n".join(value) if isinstance(value, list) else value

    def to_python(self, value: str | list[str] | None) -> list[str]:
        lines = value.splitlines() if isinstance(value, str) else value
        return clean_list(lines or [])


class StudyForm(forms.ModelForm):
    target_votes = forms.IntegerField(
        label="Votes to ask of each person",
        min_value=1,
        max_value=10_000,
        initial=20,
        help_text="A goal, not a stop. Twenty votes give a first personal ranking.",
    )
    personal_reports = forms.ChoiceField(
        label="Who may read a person's own report",
        choices=Study.PersonalReports,
        required=False,
        initial=Study.PersonalReports.MANAGERS,
        widget=forms.RadioSelect,
        help_text="People are told before their first vote. "
        "Once the study holds anyone's votes, it can only be made stricter.",
    )
    deadline = DeadlineField()
    is_draft = forms.BooleanField(
        label="Keep it a draft until I open it",
        required=False,
        initial=True,
        help_text="Only admins see a draft. You can try it first, and then open it under Set up.",
    )
    spend_cap = forms.FloatField(
        label="Spend cap, in US dollars",
        required=False,
        min_value=0,
        max_value=10**7,
        help_text="No new call to a live model starts once the study has spent this much. "
        "Calls to a model without prices, or whose server reports no token counts, cannot be counted.",
    )
    daily_limit = forms.IntegerField(
        label="Own-task messages for each person in a day",
        required=False,
        min_value=0,
        max_value=100_000,
        help_text="Each message is answered by two models. Enter 0 to switch own tasks off.",
    )
    reasons = ReasonsField(
        label="Reasons that voters can tick",
        required=False,
        help_text=f"One on each line: up to {MOST_REASONS}, of {MAX_CHARACTERS} characters each. "
        "Empty the box for the usual ones. Earlier votes keep the reasons that they were given.",
    )

    field_order = ["name", "description", "target_votes", "deadline"]

    class Meta:
        model = Study
        fields = [
            "name",
            "description",
            "target_votes",
            "reveal",
            "hide_results",
            "personal_reports",
            "everyone",
            "groups",
            "people",
            "spend_cap",
            "daily_limit",
            "reasons",
            "is_draft",
        ]
        labels = {
            "name": "What do you want to decide?",
            "description": "A note to voters",
            "reveal": "Show which model wrote which answer",
            "hide_results": "Hide all results from members until the study closes",
            "everyone": "Everyone takes part",
            "groups": "Or only these groups",
            "people": "And these people",
        }
        help_texts = {
            "name": "For example: Which model for support replies?",
            "reveal": "Answers come round again, so a name that someone has seen can sway their later votes.",
        }
        widgets = {
            "description": forms.Textarea({"rows": 2}),
            "reveal": forms.RadioSelect,
            "groups": forms.CheckboxSelectMultiple,
            "people": forms.CheckboxSelectMultiple,
        }

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        active = Person.objects.filter(is_active=True)
        self.fields["people"].queryset = active  # type: ignore[attr-defined]
        if chooses_by_address(self, active):
            self.fields["people"] = PeopleByAddressField(label=self.Meta.labels["people"])
        if not self.instance.pk:  # A new study has no live models to limit yet.
            del self.fields["spend_cap"]
            del self.fields["daily_limit"]
            del self.fields["reasons"]
        else:
            del self.fields["is_draft"]  # Opening has rules and a button of its own.
            self.initial["reasons"] = labels_in(self.instance)
        self.fields["deadline"].initial = self.instance.deadline
        if self.is_bound and "deadline" not in self.data:  # A script that knows of no deadline leaves it alone.
            del self.fields["deadline"]
        if not Group.objects.exists():
            del self.fields["groups"]
            self.fields["people"].label = "Or only these people"
        if self.instance.everyone:  # Ticks that are stored beside it have no effect.
            self.initial.update(groups=[], people=[])
        self._before = copy(self.instance)

    def clean_daily_limit(self) -> int:
        limit = self.cleaned_data["daily_limit"]
        return self.instance.daily_limit if limit is None else limit

    def clean_personal_reports(self) -> str:
        wanted = self.cleaned_data["personal_reports"] or self._before.personal_reports
        personal_reports.check_change(self._before, wanted)
        return wanted

    def clean(self) -> dict[str, Any]:
        """Where everyone and some are both ticked, the one that was just ticked is meant."""
        super().clean()
        given = self.cleaned_data
        if given.get("everyone") and (given.get("groups") or given.get("people")):
            if self._before.everyone:
                given["everyone"] = False
            else:
                self.add_error("everyone", "Untick either this, or the groups and people below.")
        return given

    @transaction.atomic
    def store(self, *, by: Person) -> Study:
        """To change a study, take it (studies.locks) before making the form."""
        study = self.save(commit=False)
        deadline = self.cleaned_data.get("deadline")
        if not study.pk:
            study.deadline = deadline
            add_study(study, by=by)
            self.save_m2m()
            return study
        participants = _participants(self._before)
        study.save(update_fields=[name for name in self.fields if name not in ("groups", "people", "deadline")])
        self.save_m2m()
        if "deadline" in self.fields:
            set_deadline(study, deadline, by=by)
        if _participants(study) != participants:
            audit.record("participants changed", by=by, detail=study.slug)
        self._record_limits(by)
        personal_reports.record_change(study, before=self._before.personal_reports, by=by)
        return study

    def _record_limits(self, by: Person) -> None:
        before = self._before
        after = self.instance
        if after.spend_cap != before.spend_cap:
            detail = f"{after.slug}, from {_cap_of(before)} to {_cap_of(after)}"
            audit.record("spend cap changed", by=by, detail=detail)
        if after.daily_limit != before.daily_limit:
            detail = f"{after.slug}, from {before.daily_limit:,} to {after.daily_limit:,}"
            audit.record("daily limit changed", by=by, detail=detail)


def _participants(study: Study) -> set[Group | Person] | None:
    """None stands for everyone."""
    return None if study.everyone else {*study.groups.all(), *study.people.all()}


def _cap_of(study: Study) -> str:
    return "no cap" if study.spend_cap is None else f"${study.spend_cap:,.2f}"
