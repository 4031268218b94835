"""Getting people to vote."""

from studies.models import Study
from tests.forms.sendings import Send, sends


@sends("remind", "return_to_draft")
def nothing_but_a_button(scene):
    return Send()


@sends("open_study")
def open_a_draft(scene):
    Study.objects.update(is_draft=True)
    return Send()


@sends("edit_deadline")
def set_a_deadline(scene):
    return Send({"deadline": "2999-01-31T17:00"})
