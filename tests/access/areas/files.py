"""Files, before they are sent and afterwards."""

from django.core.files.base import ContentFile

from studies.files.attaching import set_files
from studies.files.staging import stage_file
from studies.models import Prompt
from tests.access.roles import IN_STUDY, OWNER, SECRET, SIGNED_IN

ROUTES = {
    "upload_file": IN_STUDY,
    "file": OWNER,
    "picked_file": OWNER,
    "api:read_file": OWNER,
    "discard_file": SIGNED_IN,  # It answers everyone alike, and removes only one's own.
}


def furnish(scene):
    """One file on a private task of the member's, and one not yet sent. The secret is in their names and texts."""
    study, member = scene.study, scene.people["member"]
    sent, unsent = (
        stage_file(ContentFile(f"A {SECRET} contract".encode(), name=f"{SECRET}.txt"), study=study, by=member)
        for _ in range(2)
    )
    set_files(Prompt.objects.create(study=study, author=member, is_private=True, turns=["Read this"]), 1, [sent])
    scene.arguments["file_id"] = sent.pk
    scene.arguments["picked_file/file_id"] = scene.arguments["discard_file/file_id"] = unsent.pk
