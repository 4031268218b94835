"""Files that wait for their message."""

from django.core.files.base import ContentFile

from studies.files.staging import stage_file
from tests.forms.sendings import Send, sends

ONLY_READ = {"file", "picked_file"}


def notes():
    return ContentFile(b"Minutes of the meeting", name="notes.txt")


@sends("upload_file")
def upload_file(scene):
    return Send({"file": notes()})


@sends("discard_file")
def discard_file(scene):
    return Send(arguments={"file_id": stage_file(notes(), study=scene.study, by=scene.admin).pk})
