"""Sharing one's report, and anonymising oneself."""

from scenes.making import make_person
from studies.models import Study
from tests.forms.sendings import Send, sends


@sends("choose_sharing")
def opt_in_on_a_page(scene):
    Study.objects.update(personal_reports="opt_in")
    return Send({"shares_report": "yes"})


@sends("api:sharing")
def opt_in(scene):
    Study.objects.update(personal_reports="opt_in")
    return Send({"shares_report": True})


@sends("anonymise_self")
def leave(scene):
    successor = make_person("successor", "admin")
    successor.last_login = scene.study.created_at
    successor.save()
    return Send()
