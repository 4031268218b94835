"""Requests kept from daily work. Another person's id finds nothing, just as one that has expired does."""

from gateway.kept.models import KeptRequest
from tests.access.roles import IN_STUDY, SECRET

ROUTES = dict.fromkeys(
    ("kept_requests", "switch_keeping", "delete_kept_requests", "compare_kept", "delete_kept_request"), IN_STUDY
)


def furnish(scene):
    texts = dict.fromkeys(("text", "excerpt", "opening", "system"), f"A {SECRET} request")
    kept = KeptRequest.objects.create(person=scene.people["member"], study=scene.study, **texts)
    scene.arguments["request_id"] = kept.pk
