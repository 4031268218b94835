"""Getting people to vote."""

from tests.forms.sendings import Send, sends


@sends("remind")
def nothing_but_a_button(scene):
    return Send()
