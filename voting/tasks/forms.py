from itertools import chain

from django import forms
from django.core.exceptions import ValidationError

from accounts.access import Request
from studies.files.receiving import PickedFiles
from studies.models import Study
from voting.tasks.messages import Asking, clean_message


class MessageForm(forms.Form):
    """A task or a follow-up. `voting.tasks.messages` checks the texts themselves."""

    prompt = forms.Field(required=False)
    system = forms.Field(required=False)
    tools = forms.Field(required=False)
    key = forms.CharField(required=False, max_length=200)

    def __init__(self, request: Request, study: Study) -> None:
        super().__init__(request.POST)
        self.picked = PickedFiles(request, study)

    def message(self) -> Asking:
        if not self.is_valid():
            by_field = self.errors.as_data().values()
            raise ValidationError(list(chain.from_iterable(by_field)))
        given = self.cleaned_data
        return clean_message(
            given["prompt"] or "", files=self.picked.checked(), system=given["system"] or "", tools=given["tools"]
        )
