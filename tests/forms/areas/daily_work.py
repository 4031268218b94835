"""Requests kept from daily work."""

from gateway.kept.models import KeptRequest
from scenes.plans import adopt
from tests.forms.scene import finish_answers
from tests.forms.sendings import Send, sends

ONLY_READ = {"kept_requests"}


@sends("switch_keeping")
def switch_on(scene):
    adopt(scene.study, scene.live[0], by=scene.admin)
    return Send({"keep": "on"})


@sends("compare_kept", "delete_kept_request", "delete_kept_requests")
def with_a_kept_request(scene):
    kept = KeptRequest.objects.create(person=scene.admin, study=scene.study, text="Draft a note")
    return Send(arguments={"request_id": kept.pk}, meanwhile=finish_answers)
