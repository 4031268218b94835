from django import forms
from django.core.exceptions import ValidationError

from voting.ballots.casting import MAX_COMMENT
from voting.models import Choice, Reason
from voting.tasks.attachments import with_attachment


class VoteForm(forms.Form):
    choice = forms.ChoiceField(choices=Choice.choices)
    reasons = forms.MultipleChoiceField(choices=Reason.choices, required=False)
    # A browser counts a line break as one character, and sends two.
    comment = forms.CharField(required=False, max_length=2 * MAX_COMMENT)


class MessageForm(forms.Form):
    """A task or a follow-up. `voting.tasks.battles` checks the text itself."""

    prompt = forms.Field(required=False)
    file = forms.FileField(required=False, allow_empty_file=True)
    key = forms.CharField(required=False, max_length=200)

    def message(self) -> str:
        if not self.is_valid():
            raise ValidationError([error for errors in self.errors.as_data().values() for error in errors])
        text, file = self.cleaned_data["prompt"] or "", self.cleaned_data["file"]
        return with_attachment(text, file) if file else text
