from itertools import chain

from django import forms
from django.core.exceptions import ValidationError

from voting.tasks.attachments import read_attachment


class MessageForm(forms.Form):
    """A task or a follow-up. `voting.tasks.battles` checks the text itself."""

    prompt = forms.Field(required=False)
    file = forms.FileField(required=False, allow_empty_file=True)
    key = forms.CharField(required=False, max_length=200)
    file_warning = ""  # Set by `message`.

    def message(self) -> str:
        if not self.is_valid():
            by_field = self.errors.as_data().values()
            raise ValidationError(list(chain.from_iterable(by_field)))
        text = self.cleaned_data["prompt"] or ""
        if not self.cleaned_data["file"]:
            return text
        attachment = read_attachment(self.cleaned_data["file"])
        self.file_warning = attachment.warning
        return attachment.appended_to(text)
