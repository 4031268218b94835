from typing import Any

from django import forms
from django.core.exceptions import ValidationError

from accounts.models import Person
from judges.judging.planning import Scope
from judges.models import Judge
from judges.profiles import MAX_LABEL_CHARS, MAX_WISH_CHARS, dimensions_of
from judges.verdicts import judges_of, verdicts
from providers.presets import SCORING_ROUTES
from studies.live.forms import LiveModelForm
from studies.models import Endpoint, Study


def _label(label: str, example: str) -> forms.Field:
    return forms.CharField(label=label, max_length=MAX_LABEL_CHARS, help_text=f"Such as “{example}”.")


def _wish(label: str, example: str) -> forms.Field:
    help_text = f"An instruction to a model, such as “{example}”"
    return forms.CharField(
        label=label, max_length=MAX_WISH_CHARS, help_text=help_text, widget=forms.Textarea({"rows": 2})
    )


class DimensionForm(forms.Form):
    name = _label("Dimension", "Layout")
    one_label = _label("One end", "prose")
    one_wish = _wish("What that end asks for", "Write in paragraphs, with no lists.")
    other_label = _label("The other end", "bullets")
    other_wish = _wish("What the other end asks for", "Write in short bullet points.")

    def ends(self) -> list[tuple[str, str]]:
        return [(self.cleaned_data[f"{end}_label"], self.cleaned_data[f"{end}_wish"]) for end in ("one", "other")]


class ProfileForm(forms.Form):
    def __init__(self, data: Any, *, study: Study) -> None:
        super().__init__(data)
        for number, (name, ends) in enumerate(dimensions_of(study).items()):
            choices = [("", "No preference")]
            choices += [(preference.name, preference.end.capitalize()) for preference in ends]
            self.fields[f"dimension_{number}"] = forms.ChoiceField(label=name, choices=choices, required=False)

    def names(self) -> list[str]:
        return [name for name in self.cleaned_data.values() if name]


class VariantForm(forms.Form):
    def __init__(self, data: Any, *, study: Study, initial: dict[str, Any]) -> None:
        super().__init__(data, initial=initial)
        self.fields["base"] = forms.ModelChoiceField(study.contestants.live(), label="Live model", empty_label=None)
        self.fields["profile"] = forms.ModelChoiceField(study.profiles.all(), empty_label=None)
        self.fields["name"] = forms.CharField(
            required=False, max_length=200, help_text="By default, the model's name with the preferences after it."
        )


class JudgeForm(LiveModelForm):
    def __init__(self, data: Any, *, by: Person, study: Study, kind: str, judge: Judge | None) -> None:
        super().__init__(data, by=by, saved=judge.live_model if judge else None)
        self.kind = kind
        if judge:
            self.initial = {**self.initial, "name": str(judge), "profile": judge.profile_id, "route": judge.route}
        self.fields["name"].help_text = "How it appears beside its verdicts."
        if kind == Judge.Kind.LANGUAGE:
            self.fields["system_prompt"].label = "Further guidance"
            self.fields["system_prompt"].help_text = "Added to the judge's instructions, such as your house rules."
            self.fields["profile"] = forms.ModelChoiceField(
                study.profiles.all(), required=False, label="Judge by", empty_label="Overall quality"
            )
        else:
            self.fields["model_id"].help_text = "The name under which the server offers the reward model."
            self.fields["route"] = forms.ChoiceField(label="Scoring route", choices=SCORING_ROUTES.items())

    def clean(self) -> None:
        if self.kind == Judge.Kind.REWARD and self.cleaned_data.get("input_price") is not None:
            self.cleaned_data["output_price"] = 0  # It writes nothing.

    def judge_fields(self, endpoint: Endpoint) -> dict[str, Any]:
        fields = self.model_fields(endpoint)
        del fields["accepts_images"]  # No judge is shown a picture.
        del fields["unopened_reasoning"]  # It matters only to text that is shown as it arrives.
        own = "profile" if self.kind == Judge.Kind.LANGUAGE else "route"
        return fields | {"endpoint": endpoint, own: self.cleaned_data[own]}


class ScopeForm(forms.Form):
    def __init__(self, data: Any, *, study: Study) -> None:
        super().__init__(data)
        models = study.contestants.in_play()
        self.fields["baseline"] = forms.ModelChoiceField(
            models,
            required=False,
            empty_label="None: compare all pairs",
            help_text="Each model is compared with it alone. That is all that win rates need.",
        )
        self.fields["models"] = forms.ModelMultipleChoiceField(
            models, required=False, label="Only these models", widget=forms.CheckboxSelectMultiple
        )
        self.fields["prompts"] = forms.IntegerField(
            label="Only this many prompts", required=False, min_value=1, max_value=10**9
        )

    def scope(self) -> Scope:
        if not self.is_valid():
            field = next(field for field in self if field.errors)
            raise ValidationError(f"{field.label}: {field.errors[0]}")
        baseline = self.cleaned_data["baseline"]
        return Scope(
            baseline_id=baseline.pk if baseline else None,
            contestant_ids=[model.pk for model in self.cleaned_data["models"]],
            prompts=self.cleaned_data["prompts"],
        )


class _JudgeChoice(forms.ModelChoiceField):
    def label_from_instance(self, judge: Any) -> str:
        count = verdicts(judge.study).filter(voter=judge).count()
        if not count:
            return f"{judge} (no verdicts yet)"
        return f"{judge} (1 verdict)" if count == 1 else f"{judge} ({count:,} verdicts)"


class HeadStartForm(forms.Form):
    def __init__(self, data: Any, *, study: Study) -> None:
        judges = judges_of(study)
        super().__init__(data, initial={"judge": judges.filter(gives_head_start=True).first() or ""})
        self.fields["judge"] = _JudgeChoice(
            judges,
            label="The head start comes from",
            required=False,
            blank=True,
            empty_label="No judge: people’s votes alone",
            widget=forms.RadioSelect,
            error_messages={"invalid_choice": "This judge has been removed. Choose again."},
        )
