from typing import Any

from django import forms

from studies.deadlines import DeadlineField, MomentField
from studies.models import ReminderPlan, Study
from voting.turnout.webhooks import MAX_ADDRESS_CHARS, check_address


class DeadlineForm(forms.Form):
    deadline = DeadlineField()

    def __init__(self, data: Any, *, study: Study) -> None:
        super().__init__(data)
        self.fields["deadline"].initial = study.deadline


class ScheduleForm(forms.Form):
    next_at = MomentField(label="Next reminder", help_text="Leave it empty for none.")
    every_days = forms.TypedChoiceField(
        label="How often", choices=ReminderPlan.Repeat, coerce=int, widget=forms.RadioSelect
    )
    before_deadline = forms.BooleanField(label="Remind people a day before the deadline", required=False)

    def __init__(self, data: Any, *, plan: ReminderPlan) -> None:
        super().__init__(data)
        for name, field in self.fields.items():
            field.initial = getattr(plan, name)

    def clean(self) -> None:
        given = self.cleaned_data
        if "next_at" not in given or given["next_at"] or not given.get("every_days"):
            return
        if self.fields["next_at"].initial:  # They have emptied it, to stop the reminders.
            given["every_days"] = ReminderPlan.Repeat.NEVER
        else:
            self.add_error("next_at", "Say when the first of these reminders should go.")


class ChannelForm(forms.Form):
    service = forms.ChoiceField(choices=ReminderPlan.Service, widget=forms.RadioSelect)
    address = forms.CharField(
        label="Webhook address",
        max_length=MAX_ADDRESS_CHARS,
        validators=[check_address],
        help_text="Anyone who has it can post there, so it is stored encrypted and never shown again.",
        widget=forms.PasswordInput({"autocomplete": "new-password"}),
    )
