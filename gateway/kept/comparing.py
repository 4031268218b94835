"""Putting a kept request to two hidden models, as an own task."""

from collections.abc import Sequence
from dataclasses import replace
from uuid import UUID

from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import transaction

from gateway.kept.models import KeptPicture, KeptRequest
from jobs.refusals import Refusal
from studies.files.receiving import received_files
from studies.models import Attachment
from voting.ballots.casting import Conflict
from voting.models import Voter
from voting.tasks.allowance import check_allowance
from voting.tasks.battles import TOO_FEW_LIVE_MODELS, start_task
from voting.tasks.familiar import models_read_on
from voting.tasks.messages import clean_message
from voting.tasks.pictures import obstacle_to_pictures
from voting.voters import lock

GONE = "That request is no longer kept. It was deleted, grew too old, or gave way to a later message."
CLOSED = "Voting in this study has closed, so no request can be put to two models unless an admin reopens it."


def obstacle_to_comparing(voter: Voter) -> str:
    """Empty if there is none."""
    if not voter.study.is_open:
        return CLOSED
    if voter.study.contestants.live().count() < 2:
        return TOO_FEW_LIVE_MODELS
    try:
        check_allowance(voter)
    except Refusal as refusal:
        return str(refusal)
    return ""


def compare(voter: Voter, request_id: UUID) -> UUID:
    """The task's ballot. Safe to repeat. Raises Refusal or ValidationError, and the request then stays."""
    assert voter.person is not None
    if started := _ballot_of(voter, request_id):
        return started
    uploads = _pictures_of(voter, request_id)
    # Before a worker is asked to read the pictures.
    if obstacle := obstacle_to_comparing(voter) or (uploads and obstacle_to_pictures(voter.study)):
        raise Conflict(obstacle)
    with received_files(uploads, study=voter.study, by=voter.person) as files:
        return _move_into_task(voter, request_id, files)


def _ballot_of(voter: Voter, request_id: UUID) -> UUID | None:
    return KeptRequest.objects.filter(pk=request_id, ballot__voter=voter).values_list("ballot", flat=True).first()


def _pictures_of(voter: Voter, request_id: UUID) -> list[SimpleUploadedFile]:
    kept = KeptRequest.objects.filter(pk=request_id, person=voter.person, study=voter.study).on_offer()
    pictures = KeptPicture.objects.filter(request__in=kept)
    return [
        SimpleUploadedFile(f"Picture {number}.{picture.media_type.removeprefix('image/')}", bytes(picture.content))
        for number, picture in enumerate(pictures, start=1)
    ]


@transaction.atomic
def _move_into_task(voter: Voter, request_id: UUID, files: Sequence[Attachment]) -> UUID:
    """No copy stays behind, so deleting the task deletes the text."""
    lock(voter)
    if started := _ballot_of(voter, request_id):
        return started
    theirs = KeptRequest.objects.filter(person=voter.person, study=voter.study).on_offer()
    kept = theirs.select_for_update().filter(pk=request_id).first()
    if not kept:
        raise Conflict(GONE)
    asking = clean_message(kept.text, files=files, system=kept.system, tools=kept.tools)
    familiar = {*kept.answered_by, *models_read_on(asking.text, voter)}
    ballot = start_task(voter, replace(asking, earlier=kept.earlier), familiar=familiar)
    kept.pictures.all().delete()
    emptied = KeptRequest(pk=kept.pk, person_id=kept.person_id, study_id=kept.study_id, ballot=ballot)
    emptied.save(force_update=True)
    return ballot.pk
