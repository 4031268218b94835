from typing import Any

from django import forms

from accounts.models import Group, Person
from studies.lifecycle import free_slug
from studies.models import Study


class StudyForm(forms.ModelForm):
    target_votes = forms.IntegerField(
        label="Votes to ask of each person",
        min_value=1,
        max_value=10_000,
        initial=20,
        help_text="A goal, not a stop. Twenty votes take about ten minutes and give a first personal ranking.",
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

    class Meta:
        model = Study
        fields = [
            "name",
            "description",
            "target_votes",
            "reveal",
            "hide_results",
            "everyone",
            "groups",
            "people",
            "spend_cap",
            "daily_limit",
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
        self.fields["people"].queryset = Person.objects.filter(is_active=True)  # type: ignore[attr-defined]
        if not self.instance.pk:  # A new study has no live models to limit yet.
            del self.fields["spend_cap"]
            del self.fields["daily_limit"]
        if not Group.objects.exists():
            del self.fields["groups"]
            self.fields["people"].label = "Or only these people"

    def clean_daily_limit(self) -> int:
        limit = self.cleaned_data["daily_limit"]
        return self.instance.daily_limit if limit is None else limit

    def save(self, commit: bool = True) -> Study:
        study = super().save(commit=False)
        if study.pk:
            study.save(update_fields=[name for name in self.fields if name not in ("groups", "people")])
        else:
            study.slug = free_slug(study.name)
            study.save()
        self.save_m2m()
        return study
