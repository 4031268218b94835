"""Everything that Palate holds of one person's, private text included, as records of several types."""

from collections.abc import Iterator
from typing import cast

from django.dispatch import Signal

from accounts.models import Person
from exchange.exports.tables import Row, file_cells, pages, prompt_cells
from exchange.exports.votes import vote_rows
from plans.instructions.models import Instructions, Trial
from providers.conversations import PicturePart
from studies.models import Attachment, Reply, Study
from voting.blinding.ballots import blind_turns, reveal
from voting.models import Ballot, Battle, StoppedTopic
from voting.visibility import Viewer

# With `person`. An app above this one returns its records of theirs.
own_data_wanted = Signal()


def own_records(person: Person) -> Iterator[Row]:
    yield {
        "type": "person",
        "email": person.email,
        "name": person.name,
        "role": person.role,
        "group": person.group and person.group.name,
        "joined": person.created_at,
    }
    yield from _tasks(person)
    yield from _unsent_files(person)
    yield from _instructions(person)
    yield from _stopped_topics(person)
    for _, records in own_data_wanted.send(Person, person=person):
        yield from cast(Iterator[Row], records)
    yield from _votes(person)


def _tasks(person: Person) -> Iterator[Row]:
    for page in pages(person.tasks.filter(erased_at=None).select_related("study", "topic")):
        for task in page:
            ballots = task.ballots.filter(voter__person=person).exclude(kind=Ballot.Kind.PROMPT_SET)
            yield {
                "type": "task",
                "study": task.study.slug,
                **prompt_cells(task),
                "files": list(map(_whole_file, task.attachments)) or None,
                "shared": not task.is_private,
                "time": task.created_at,
                "battles": [_battle(ballot) for ballot in ballots.order_by("dealt_at")],
            }


def _unsent_files(person: Person) -> Iterator[Row]:
    unsent = Attachment.objects.filter(uploader=person, prompt=None).select_related("study").defer("content")
    for file in unsent.order_by("created_at"):
        about = {"type": "file", "study": file.study.slug, "state": file.state, "time": file.created_at}
        yield about | _whole_file(file)


def _whole_file(file: Attachment) -> Row:
    """A picture is read afresh, so that it is not held while the rest is sent."""
    cells = file_cells(file)
    if file.is_picture:
        content = Attachment.objects.filter(pk=file.pk).values_list("content", flat=True).first()
        cells["data_url"] = content and PicturePart(file.media_type, bytes(content)).to_json()["image_url"]["url"]
    return cells


def _instructions(person: Person) -> Iterator[Row]:
    saved = Instructions.objects.filter(voter__person=person)
    for slug, text in saved.values_list("voter__study__slug", "text"):
        yield {"type": "instructions", "study": slug, "text": text}
    tested = Trial.objects.filter(voter__person=person)
    for slug, text, steered in tested.values_list("voter__study__slug", "text", "steered__name"):
        yield {"type": "trial", "study": slug, "text": text} | ({"steered": steered} if steered else {})


def _stopped_topics(person: Person) -> Iterator[Row]:
    stops = StoppedTopic.objects.filter(voter__person=person).order_by("pk")
    for slug, topic, time in stops.values_list("voter__study__slug", "topic__name", "stopped_at"):
        yield {"type": "stopped_topic", "study": slug, "topic": topic, "time": time}


def _votes(person: Person) -> Iterator[Row]:
    studies = Study.objects.filter(voters__person=person)
    if not person.is_admin:  # An admin may have linked imported votes to them in a draft.
        studies = studies.filter(is_draft=False)
    for study in studies:
        viewer = Viewer(study, person)
        owners = {pk: owner for pk, owner in viewer.voters.items() if owner.person == person}
        votes = study.votes.filter(retracted_at=None)
        for row in vote_rows(study, votes, owners, viewer.visible_parts_in_own_data):
            yield {"type": "vote", "study": study.slug, **row}


def _battle(ballot: Ballot) -> Row:
    """Until the reveal, only what the ballot shows."""
    note = Battle.objects.filter(ballot=ballot).values_list("note", flat=True).first()
    battle: Row = {"ballot_id": str(ballot.pk), "note": note or None}
    names = reveal(ballot)
    if not names:
        turns = blind_turns(ballot)
        battle["answer_a"] = [turn.left.spelled_out for turn in turns]
        battle["answer_b"] = [turn.right.spelled_out for turn in turns]
        return battle
    for side, contestant, answer in (("a", names.left, ballot.left_id), ("b", names.right, ballot.right_id)):
        replies = Reply.objects.filter(answer=answer)
        battle[f"model_{side}"] = contestant.name
        battle[f"answer_{side}"] = [reply.message.spelled_out for reply in replies]
        battle[f"reasoning_{side}"] = [reply.reasoning for reply in replies]
    return battle
