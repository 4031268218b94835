from typing import Any

from django import forms
from django.db.models import Count

from exchange.copying.prompts import copyable_prompts
from exchange.importing.storing.bundles import counted
from studies.models import Study


class CopyPromptsForm(forms.Form):
    source = forms.ChoiceField(label="From which study?", widget=forms.RadioSelect)

    def __init__(self, *args: Any, target: Study, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        counts = dict(copyable_prompts().exclude(study=target).values_list("study").annotate(Count("pk")))
        self.sources = {study.slug: study for study in Study.objects.filter(pk__in=counts)}
        choices = []
        for slug, study in self.sources.items():
            choices.append((slug, f"{study} ({slug}, {counted({'prompts': counts[study.pk]})})"))
        self.fields["source"].choices = choices  # type: ignore[attr-defined]

    def clean_source(self) -> Study:
        return self.sources[self.cleaned_data["source"]]


class DuplicateForm(forms.Form):
    name = forms.CharField(label="What do you want to decide this time?", max_length=200)
    with_answers = forms.BooleanField(
        label="Copy the answers too",
        required=False,
        help_text="They cost nothing again, but are less blind: people can look up in this study who wrote them.",
    )
