from typing import Any

from django import forms

from studies.deadlines import DeadlineField
from studies.models import Study


class DeadlineForm(forms.Form):
    deadline = DeadlineField()

    def __init__(self, data: Any, *, study: Study) -> None:
        super().__init__(data)
        self.fields["deadline"].initial = study.deadline
